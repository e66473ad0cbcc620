@tool
class_name RigtoolHitbox
extends "baked_area.gd"
## A part of a [RigtoolFighter]'s move that strikes during its window.

## For [member RigtoolFighter.show_shapes].
const COLOUR := Color(1.0, 0.2, 0.15, 0.45)

## The name of its move or state.
var move: String
