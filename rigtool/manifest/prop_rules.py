"""The rules between the keys for props, and for the shapes that are fitted to them."""

from collections.abc import Iterator

from rigtool.errors import Fault, suggest
from rigtool.manifest.schema import HurtboxTable, Manifest


def prop_faults(manifest: Manifest) -> Iterator[Fault]:
    for name, prop in manifest.props.items():
        if bool(prop.model) == bool(prop.mesh):
            fix = "Give a file as `model`, or one of the character's own as `mesh`."
            yield ("props", name), "it needs one of `model` and `mesh`", fix
        if prop.model and not prop.bone:
            yield ("props", name), "a `model` needs a bone to hold it", 'Add bone = "RightHand".'
    for key, shape in manifest.shapes():
        if not shape.prop:
            if isinstance(shape, HurtboxTable) and not shape.bone:
                yield key, "a hurtbox needs a `bone` or a `prop`", 'Add one, as in bone = "Head".'
        elif shape.prop not in manifest.props:
            cause = f"there is no [props.{shape.prop}]"
            yield (*key, "prop"), cause, suggest(shape.prop, manifest.props)
        elif shape.bone or shape.to or shape.to_offset or any(shape.offset):
            cause = "a shape with a `prop` takes its place from that mesh"
            yield key, cause, "Remove `bone`, `to` and the offsets, or else `prop`."
