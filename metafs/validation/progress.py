"""How a run tells its caller what it is doing."""


class Progress:
    """Hears how a run is going, and by default ignores it. `advance` is called from several threads."""

    def begin(self, evaluations: int) -> None:
        """The run will spend this many evaluations."""

    def advance(self, evaluations: int) -> None:
        """This many more are spent."""

    def say(self, message: str) -> None:
        """Something that the user should know now."""
