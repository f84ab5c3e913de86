"""Reading a catalogue: the plain filters, SQL, and search by likeness."""
