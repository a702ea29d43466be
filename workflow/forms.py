"""Forms made from a JSON Schema, or from the types of the values being edited. Pure."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from signoff.workflow import typed
from signoff.workflow.errors import BadForm, BadInput
from signoff.workflow.inputs import check_json, parse_json

# Slack's limits on an input, a menu and a form.
MAX_TEXT = 3000
MAX_OPTIONS = 100
MAX_INPUTS = 40

Kind = Literal["text", "integer", "number", "choice", "json"]
Schema = Mapping[str, Any]

_KINDS: dict[str, Kind] = {"string": "text", "integer": "integer", "number": "number"}
_TYPES = {str: "string", bool: "boolean", int: "number", float: "number"}
# No separators: 1,180 is a thousand times more in one country than in the next.
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,30}(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")


@dataclass(frozen=True)
class Input:
    name: str
    label: str
    kind: Kind
    required: bool
    initial: str = ""  # as it is shown; for a choice, the position of its option
    options: Sequence[Any] = ()
    hint: str | None = None


@dataclass(frozen=True)
class Form:
    schema: Schema
    values: Mapping[str, Any]  # what there is now, which stays wherever nothing is changed
    inputs: Sequence[Input]

    @classmethod
    def of(cls, schema: Schema | None, values: Mapping[str, Any], names: Sequence[str]) -> "Form":
        """A value too long for Slack to show gets no input, since saving it would cut it."""
        inputs = (_input(schema or {}, name, values) for name in names)
        usable = [
            each for each in inputs if len(each.initial) <= MAX_TEXT and 0 < len(each.name) < 256
        ]
        return cls(schema or {}, values, usable[:MAX_INPUTS])

    def read(self, entered: Mapping[str, str]) -> dict[str, Any]:
        """The values after these entries, each of its own type and valid under the schema."""
        values, errors = dict(self.values), {}
        for input in self.inputs:
            text = entered.get(input.name, input.initial)
            try:
                if input.name not in values or text != input.initial:
                    _enter(values, input, text)
            except BadInput as bad:
                errors[input.name] = str(bad)
        names = [input.name for input in self.inputs]
        for name, fault in () if errors else _faults(self.schema, values):
            errors.setdefault(name if name in names else next(iter(names), ""), fault)
        if errors:
            raise BadForm(errors)
        return values


def _faults(schema: Schema, values: dict[str, Any]) -> Iterator[tuple[str, str]]:
    # Imported here because it is slow to load, and few commands ever read a form.
    from jsonschema import Draft202012Validator
    from referencing import Registry

    # An empty registry, so that a $ref in a schema can never make us fetch a URL.
    for error in Draft202012Validator(schema, registry=Registry()).iter_errors(values):
        yield str(error.path[0]) if error.path else "", f"{error.message[:200]}."


def _input(schema: Schema, name: str, values: Mapping[str, Any]) -> Input:
    own = _resolved(schema.get("properties", {}).get(name), schema)
    value = values.get(name, own.get("default"))
    declared = own.get("type", _TYPES.get(type(value)))
    options = own.get("enum") or ([True, False] if declared == "boolean" else ())
    kind = _KINDS.get(declared, "json") if isinstance(declared, str) else "json"
    if 0 < len(options) <= MAX_OPTIONS:
        kind, initial = "choice", str(options.index(value)) if value in options else ""
    elif value is None:
        initial = ""
    else:
        as_is = kind == "text" and isinstance(value, str)
        initial = value if as_is else json.dumps(value, ensure_ascii=False)
    must_have = name in schema.get("required", ()) if schema else kind != "text"
    required = must_have and (name not in values or initial != "")
    label = str(own.get("title") or name[:1].upper() + name[1:])
    return Input(name, label, kind, required, initial, options, own.get("description"))


def _resolved(own: Any, root: Schema) -> Schema:
    """Looks through a local $ref, and through the null that makes a field optional."""
    for _ in range(8):
        if not isinstance(own, dict):
            return {}
        rest = {key: value for key, value in own.items() if key not in ("$ref", "anyOf")}
        real = [each for each in own.get("anyOf", ()) if each != {"type": "null"}]
        if "$ref" in own:
            own = root.get("$defs", {}).get(own["$ref"].rpartition("/")[2], {}) | rest
        elif len(real) == 1 and isinstance(real[0], dict):
            own = real[0] | rest
        else:
            break
    return dict(own)


def _enter(values: dict[str, Any], input: Input, text: str) -> None:
    typed.storable(text, input.name, "entry")
    if not (bare := typed.trim(text)):
        if input.required:
            raise BadInput(input.name, "This needs a value.")
        if input.kind == "text" and input.name in values:
            values[input.name] = ""
        else:
            values.pop(input.name, None)
    elif input.kind == "text":
        values[input.name] = text
    elif input.kind == "choice":
        if bare not in map(str, range(len(input.options))):
            raise BadInput(input.name, "Choose one of the options.")
        values[input.name] = input.options[int(bare)]
    elif input.kind == "json":
        values[input.name] = _structure(input.name, bare, values.get(input.name))
    else:
        values[input.name] = _number(input, typed.unwrap(bare), values.get(input.name))


def _structure(name: str, text: str, before: Any) -> Any:
    value = parse_json(text, "entry")
    check_json(value, "entry")
    if isinstance(before, list | dict) and type(value) is not type(before):
        what = "list" if isinstance(before, list) else "object"
        raise BadInput(name, f"This must stay a JSON {what}.")
    return value


def _number(input: Input, text: str, before: Any) -> int | float:
    if not _NUMBER.fullmatch(text):
        raise BadInput(input.name, "Write a number, with a point for decimals and no separators.")
    if text.lstrip("+-").isdecimal() and not isinstance(before, float):
        return int(text)
    if input.kind == "integer":
        raise BadInput(input.name, "Write a whole number.")
    return float(text)
