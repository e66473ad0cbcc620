@tool
extends RefCounted
## A dot in the 3D view that can be dragged.

var name: String
## In the world.
var position: Vector3
## Gets the point that the mouse has taken it to.
var on_drag: Callable
## Saves what the last drag has shown.
var on_drop: Callable
## Takes back what the drag has shown.
var on_cancel: Callable
## It slides on the ground, and not across the view.
var is_on_ground := false
## A line joins it to this point, if that is finite.
var anchor := Vector3.INF


func _init(own_name: String, at: Vector3, drag: Callable, drop: Callable, cancel: Callable) -> void:
	name = own_name
	position = at
	on_drag = drag
	on_drop = drop
	on_cancel = cancel
