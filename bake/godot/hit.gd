@tool
class_name RigtoolHit
extends RefCounted
## A hitbox's first touch of a target, from [method RigtoolArena.find_hits].

const RigShape := preload("shape.gd")

## The id that the attacker was put with.
var attacker: Variant
## The id that the target was put with.
var target: Variant
## The name of the move or state.
var move: String
## Its entry in the JSON, with its own [code]data[/code] and [code]tags[/code].
var state: Dictionary
## The one that struck.
var hitbox: RigShape
## The first that was touched; of several at once, that of the highest priority.
var hurtbox: RigShape
## In the world, inside both shapes.
var point: Vector3
## In which the hitbox was going there; if it was still, from attacker to target.
var direction: Vector3
## A copy of the hitbox's, so that a game may change it for this hit.
var data: Dictionary
## A copy of the hitbox's.
var tags: Array
