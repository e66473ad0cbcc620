@tool
extends RefCounted
## A state that is fading out. It plays on, in the blend position where it was left.
## Stacks share it, so it never changes.

const RigOutgoing := preload("outgoing.gd")
const RigPlayable := preload("playable.gd")

var playable: RigPlayable
## Its time, less that of its stack's current state.
var ahead: int
## Its part of all that is fading out: at least 1, and about ALL_SHARES for them all.
var share: int
## 0 on the axes that the state doesn't have.
var blend: Vector2i


func _init(state: RigPlayable, time_ahead: int, own_share: int, left_at: Vector2i) -> void:
	playable = state
	ahead = time_ahead
	share = own_share
	blend = left_at


func with_share(new_share: int) -> RigOutgoing:
	return self if new_share == share else RigOutgoing.new(playable, ahead, new_share, blend)
