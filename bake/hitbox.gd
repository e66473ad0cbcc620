extends "baked_area.gd"
## A part of a move that strikes during its window.

const BakedCharacter := preload("baked_character.gd")
const Hurtbox := preload("hurtbox.gd")
const COLOUR := Color(1.0, 0.2, 0.15, 0.45)

var move: String


func _enter_tree() -> void:
	monitoring = false


## The hurtboxes of other fighters that it touches now, on the layers of its mask.
## It measures the capsules itself: the physics engine reports overlaps a tick late.
func touched() -> Array[Node]:
	var mine := world_capsule()
	return get_tree().get_nodes_in_group(Hurtbox.GROUP).filter(
		func(other: Area3D) -> bool:
			if not other.active or other.fighter == fighter or not other.collision_layer & collision_mask:
				return false
			return other.get_world_3d() == get_world_3d() and BakedCharacter.touches(mine, other.world_capsule())
	)
