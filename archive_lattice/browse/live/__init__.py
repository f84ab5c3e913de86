"""The server behind the page, for browsing and reviewing a catalogue while runs go on changing it."""
