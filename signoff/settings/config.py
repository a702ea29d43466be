"""Reads signoff.toml. A file that cannot work is refused with the key and the fix."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from signoff.settings.schema import ConfigFile, RuleTable, suggestion
from signoff.workflow.errors import ConfigError
from signoff.workflow.graphs.refund.question import REFUND
from signoff.workflow.policy import USER_ID, Policy
from signoff.workflow.rules import Rule

_KINDS = {
    "model_type": "a table",
    "dict_type": "a table",
    "list_type": "a list",
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "bool_type": "true or false",
}


@dataclass(frozen=True)
class Config:
    path: Path
    file: ConfigFile
    policy: Policy

    @property
    def folder(self) -> Path:
        return self.path.parent


def read_config(path: Path) -> Config:
    path = path.expanduser().absolute()
    try:
        file = ConfigFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        return Config(path, file, _policy(file))
    except FileNotFoundError:
        problem = "there is no such file. Write one with `signoff init`, or set SIGNOFF_CONFIG."
    except OSError as error:
        problem = f"it cannot be read: {error.strerror}."
    except UnicodeDecodeError:
        problem = "it is not UTF-8, which TOML must be. Save it again as UTF-8."
    except tomllib.TOMLDecodeError as error:
        problem = f"it is not valid TOML: {error}."
    except ValidationError as invalid:
        problem = _explain(invalid.errors()[0])
    except ConfigError as error:
        problem = str(error)
    raise ConfigError(f"{path}: {problem}")


def _explain(error: ErrorDetails) -> str:
    key = "".join(f"[{at + 1}]" if isinstance(at, int) else f".{at}" for at in error["loc"])[1:]
    if error["type"] == "missing":
        return f"{key} is missing."
    if kind := _KINDS.get(error["type"]):
        return f"{key} should be {kind}."
    return f"{key}: {error['msg'].removeprefix('Value error, ')}".removeprefix(": ")


def _policy(file: ConfigFile) -> Policy:
    if REFUND in file.workflows:
        raise ConfigError(f"workflows.{REFUND}: that name is the built-in workflow's. Rename it.")
    for name, members in file.groups.items():
        if not members:
            raise ConfigError(f"groups.{name} is empty. Add a user id, or remove the group.")
    rules = [_rule(file, table, number) for number, table in enumerate(file.rules, start=1)]
    return Policy(rules, file.groups)


def _rule(file: ConfigFile, table: RuleTable, number: int) -> Rule:
    key = f"rules[{number}]"
    if table.workflow not in (workflows := [REFUND, *file.workflows]):
        raise ConfigError(
            f"{key}.workflow: there is no workflow named {table.workflow!r}. "
            + suggestion(table.workflow, workflows)
        )
    if not table.approvers:
        raise ConfigError(f"{key}.approvers is empty, so nobody could approve. Name a group.")
    for name in table.approvers:
        if name not in file.groups and not USER_ID.fullmatch(name):
            raise ConfigError(
                f"{key}.approvers: {name!r} is neither a user id nor a group under [groups]. "
                + suggestion(name, list(file.groups))
            )
    return Rule(
        table.name or f"rule {number}", table.workflow, tuple(table.approvers), table.channel
    )
