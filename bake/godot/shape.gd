@tool
class_name RigtoolShape
extends RefCounted
## A hurtbox or hitbox as the manifest gives it: a capsule between two baked points.

var name: String
## Its place among the character's hurtboxes, or among its state's hitboxes.
var index: int
## The index of the point at one end.
var a: int
## The index of the point at the other end; [member a] again for a sphere.
var b: int
## In game metres.
var radius: float
## The manifest's, untouched.
var tags: Array
## The manifest's, untouched.
var data: Dictionary
## Of the hurtboxes that a blow touches at the same moment, the highest is named.
var priority: int
## False for a hurtbox that only a state turns on.
var enabled: bool
## A hitbox's first open tick.
var start: int
## How long a hitbox is open.
var ticks: int


func _init(entry: Dictionary, place: int) -> void:
	name = entry.name
	index = place
	a = entry.a
	b = entry.b
	radius = entry.radius
	tags = entry.get("tags", [])
	data = entry.get("data", {})
	priority = entry.get("priority", 0)
	enabled = entry.get("enabled", true)
	start = entry.get("start", 0)
	ticks = entry.get("ticks", 0)
