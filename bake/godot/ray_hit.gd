@tool
class_name RigtoolRayHit
extends RefCounted
## Where a ray or a moving sphere first meets a fighter, from [method RigtoolArena.ray].

const RigShape := preload("shape.gd")

## The id that the fighter was put with.
var target: Variant
## The one that was met.
var hurtbox: RigShape
## How far the ray, or the sphere's centre, went.
var metres: float
## In the world.
var point: Vector3
## Out of the hurtbox.
var normal: Vector3
