"""What a picture shows: an image-text model, and the embeddings that it has made of a catalogue."""
