@tool
class_name RigtoolRootDelta
extends RefCounted
## How far the clips carried a character in one tick: move by [member travel], and then turn.

const _MOST_SLIDES := 4

## Game metres, in the character's own space as it stood.
var travel := Vector3.ZERO
## About the Y axis.
var turn_rad := 0.0


## The transform of a body after it.
func applied(body: Transform3D) -> Transform3D:
	return Transform3D(body.basis.rotated(Vector3.UP, turn_rad), body * travel)


## Moves and turns a body by it, sliding along what it meets. The character faces as
## [param facing] does.
func carry(body: CharacterBody3D, facing: Basis) -> void:
	var motion := facing.orthonormalized() * travel
	for _slide in _MOST_SLIDES if motion else 0:
		var collision := body.move_and_collide(motion)
		if collision == null:
			break
		motion = collision.get_remainder().slide(collision.get_normal())
	if turn_rad:
		body.global_rotate(Vector3.UP, turn_rad)


## Goes on by a later travel and turn.
func extend(later_travel: Vector3, later_turn_rad: float) -> void:
	travel += later_travel.rotated(Vector3.UP, turn_rad)
	turn_rad += later_turn_rad
