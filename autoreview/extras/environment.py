"""The one place where the engine reads environment variables. Only optional parts have any."""

from typing import Any, Self

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, PydanticBaseSettingsSource

from autoreview.schema.errors import InputError


class Variables(BaseSettings):
    """Settings that share a prefix. Only `given` and `read` look at the environment, so that a key meant
    for one server never fills in the settings that a program makes for another."""

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], init_settings: PydanticBaseSettingsSource, *_: Any, **__: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (init_settings,)

    @classmethod
    def given(cls) -> dict[str, str]:
        """The variables that are set and not blank."""
        return {name: value.strip() for name, value in EnvSettingsSource(cls)().items() if value.strip()}

    @classmethod
    def read(cls) -> Self:
        """Raises `InputError` naming a variable that is missing or wrong."""
        try:
            return cls.model_validate(cls.given())
        except ValidationError as error:
            problem = error.errors(include_input=False)[0]
            name = cls.model_config["env_prefix"] + str(problem["loc"][0]).upper()
            raise InputError(f"{name}: {problem['msg']}") from None


class LoraVariables(Variables, env_prefix="AUTOREVIEW_LORA_"):
    model: str | None = None
    examples: int | None = Field(None, gt=0)


class ListeningVariables(Variables, env_prefix="AUTOREVIEW_LISTENING_"):
    model: str = "nvidia/parakeet-ctc-0.6b"


class EmbeddingVariables(Variables, env_prefix="AUTOREVIEW_EMBEDDING_"):
    model: str = "sentence-transformers/all-MiniLM-L6-v2"
