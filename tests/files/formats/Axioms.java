import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.TreeSet;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.formats.*;
import org.semanticweb.owlapi.io.FileDocumentSource;
import org.semanticweb.owlapi.model.*;

/** For each FILE, writes to FILE.axioms what OWLAPI finds in it: its id, its annotations and its axioms. */
public class Axioms {
    public static void main(String[] names) throws Exception {
        for (String name : names) {
            OWLOntologyManager manager = OWLManager.createOWLOntologyManager();
            manager.getIRIMappers().add(iri -> { throw new IllegalStateException("An import is never fetched: " + iri); });
            OWLOntology ontology = manager.loadOntologyFromOntologyDocument(new FileDocumentSource(new File(name), format(name)));
            TreeSet<String> lines = new TreeSet<>();
            ontology.getOntologyID().getVersionIRI().ifPresent(iri -> lines.add("Version(" + iri + ")"));
            ontology.annotations().forEach(annotation -> lines.add(oneLine(annotation)));
            ontology.axioms().forEach(axiom -> lines.add(oneLine(axiom)));
            Files.write(Path.of(name + ".axioms"), lines);
        }
    }

    /** Left to guess, OWLAPI would take a damaged file for one of another syntax. */
    static OWLDocumentFormat format(String name) {
        return switch (name.substring(name.lastIndexOf('.'))) {
            case ".obo" -> new OBODocumentFormat();
            case ".ofn" -> new FunctionalSyntaxDocumentFormat();
            case ".owx" -> new OWLXMLDocumentFormat();
            case ".ttl" -> new TurtleDocumentFormat();
            default -> new RDFXMLDocumentFormat();
        };
    }

    static String oneLine(OWLObject object) {
        return object.toString().replaceAll("\\s+", " ");
    }
}
