"""What a user states about an entity."""

from typing import Annotated

from pydantic import Field

from affkg.activity.fields import Extra, Name, Record

_IRI = r'^[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20\x7f<>"{}|\\^`]+$'


class Labels(Record):
    """What a user or a robot states about an entity, as `affkg label` does."""

    name: Extra[Name] = None
    iri: Extra[Annotated[str, Field(max_length=2048, pattern=_IRI)]] = None
    material: Extra[Name] = None
    shape: Extra[Name] = None
    affords: Extra[dict[Name, bool]] = None
