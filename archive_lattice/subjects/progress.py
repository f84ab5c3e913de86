"""How far a run got with the embeddings."""

import msgspec


class SubjectsReport(msgspec.Struct, kw_only=True):
    """A picture is an image or a piece. Its exact copies are not counted again."""

    model: str
    embedded: int = 0
    """Pictures that this run showed to the model."""
    waiting: int = 0
    """Pictures that it set out to embed, and that are left for the next run."""
    error: str | None = None
    """Why it could not finish."""

    def sentence(self) -> str:
        done = f"Subjects: {self.embedded:,} {'picture' if self.embedded == 1 else 'pictures'} embedded"
        left = f", {self.waiting:,} left" if self.waiting else ""
        return f"{done}{left}. {self.error or ''}".rstrip()
