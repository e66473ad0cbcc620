@tool
class_name RigtoolHurtbox
extends "baked_area.gd"
## A part of a [RigtoolFighter] that can be hit. A projectile can find it as an area.

## [param hit] is the one that [signal RigtoolFighter.hurt] gets.
signal hit_taken(hit: Dictionary)

## Every hurtbox in the scene tree is in this group.
const GROUP := &"rigtool_hurtboxes"
## For [member RigtoolFighter.show_shapes].
const COLOUR := Color(0.2, 0.8, 1.0, 0.3)


func _enter_tree() -> void:
	add_to_group(GROUP)


## For projectiles and hazards: passes [param hit] on to [signal RigtoolFighter.hurt].
## Returns false, and does nothing, while the fighter is invulnerable or this is switched off.
func take_hit(hit: Dictionary) -> bool:
	var is_exposed := active
	if is_exposed:
		hit_taken.emit(hit)
	return is_exposed
