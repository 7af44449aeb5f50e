"""Who changed what, when and why."""

import streamlit as st

from pages.widgets import frame, markup, navigation, session

navigation.heading("History", "Who changed what, when and why.")
history = session.workspace().history()
frame.ask_for_name("Your name, to sign your edits from now on", "author")
if history.empty:
    markup.tell("No edits yet. Each will be listed here, and can be undone even after a restart.")
    navigation.next_step("browse", "Browse and edit")
    st.stop()
st.dataframe(
    history,
    hide_index=True,
    column_config={
        "number": st.column_config.NumberColumn("Edit", width=50),
        "when": st.column_config.DatetimeColumn("When", format="D MMM YYYY, HH:mm", timezone=st.context.timezone),
        "who": "Who",
        "what": st.column_config.TextColumn("What", width="large"),
        "why": "Why",
        "in_force": "In force",
    },
)
