@tool
extends AnimationRootNode
## Hands one layer's slots of a packed recipe to Godot's mixer, which samples and blends them.
## It remembers nothing from one recipe to the next.

const RigMoment := preload("moment.gd")

## Its slots, whose weights add up to `amount`.
var recipe := PackedFloat64Array()
var amount := 1.0

## By track. A clip that the model lacks has no name.
var clips: Array[StringName]
var lengths_s: PackedFloat64Array
var subticks_per_s: float


func _process(_time: float, _seek: bool, _is_external_seeking: bool, _test_only: bool) -> float:
	for at in range(0, recipe.size(), RigMoment.SLOT_SIZE):
		var track := int(recipe[at])
		var time_s := minf(recipe[at + 1] / subticks_per_s, lengths_s[track])
		if clips[track]:
			blend_animation(clips[track], time_s, 0.0, true, false, recipe[at + 2] / amount)
	return 0.0
