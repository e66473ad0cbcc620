extends "baked_area.gd"
## A part of a fighter that can be hit.

## `hit` is {attacker, target, move, tick, hitbox, hurtbox}, or whatever take_hit() was given.
signal hit_taken(hit: Dictionary)

const GROUP := &"rigtool_hurtboxes"
const COLOUR := Color(0.2, 0.8, 1.0, 0.3)


func _enter_tree() -> void:
	monitoring = false
	add_to_group(GROUP)


## For projectiles and hazards too. Returns false while the fighter is invulnerable.
func take_hit(hit: Dictionary) -> bool:
	if active:
		hit_taken.emit(hit)
	return active
