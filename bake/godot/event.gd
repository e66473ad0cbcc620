@tool
class_name RigtoolEvent
extends RefCounted
## One of a state's [code]events[/code], or a foot plant, that a playhead has crossed.

var name: String
## The state that fired it.
var state: String
## Within the state, or within one lap of it.
var tick: int
## A copy of the manifest's.
var data: Dictionary


func _init(cue: Dictionary, of_state: String) -> void:
	name = cue.name
	state = of_state
	tick = cue.tick
	data = cue.get("data", {}).duplicate(true)
