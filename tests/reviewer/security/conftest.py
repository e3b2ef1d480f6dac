from tests.reviewer.supervising.conftest import model  # noqa: F401
