@tool
extends RefCounted
## A playhead's bytes. PLAYBACK.md is their specification.

@warning_ignore_start("integer_division")

const RigMoment := preload("moment.gd")
const RigOutgoing := preload("outgoing.gd")
const RigPlayable := preload("playable.gd")
const RigRules := preload("rules.gd")
const RigStack := preload("stack.gd")
const RigUnits := preload("units.gd")
const MOST_BYTES := 128
const _MOST_OUTGOING := 11
# The most bytes of each part, leaving out states' numbers, conditions and blend positions.
const _HEADER_BYTES := 22
const _STACK_BYTES := 12
const _OUTGOING_BYTES := 7
const _BLEND_AXIS_BYTES := 3

var _rules: RigRules
var _seed: int
var _number_bytes: int
var _header_bytes: int


## Reads varints. After a fault it gives zeros, which are in every range.
class RigNumbers:
	var is_sound := true
	var _data: PackedByteArray
	var _at := 1

	func _init(data: PackedByteArray) -> void:
		_data = data

	func take(most: int) -> int:
		var number := 0
		var shift := 0
		while is_sound and shift < 63 and _at < _data.size() - 1:
			var byte := _data[_at]
			_at += 1
			number |= (byte & 127) << shift
			shift += 7
			if byte < 128:
				require(number <= most)
				return number if is_sound else 0
		is_sound = false
		return 0

	## A value of the header, which is there only if its bit is set.
	func field(bit: int, usual: int, most: int) -> int:
		return take(most) if _data[0] >> bit & 1 else usual

	func require(holds: bool) -> void:
		is_sound = is_sound and holds


func _init(rules: RigRules) -> void:
	_rules = rules
	# Another character's bytes then fail the check, as damaged ones do.
	_seed = _checksum("\n".join(rules.states.keys()).to_utf8_buffer(), 1)
	_number_bytes = _varints([rules.states.size()]).size()
	_header_bytes = _HEADER_BYTES + (rules.condition_bits.size() + 6) / 7


## Whether the stacks will fit, however the dials are set and however long they play.
func has_room(stacks: Array[RigStack]) -> bool:
	var size := _header_bytes
	for stack in stacks:
		size += 0 if stack.is_idle() else _STACK_BYTES + _number_bytes
		for each in stack.outgoing:
			size += _OUTGOING_BYTES + _number_bytes + _BLEND_AXIS_BYTES * _axes(each.playable)
	return size <= MOST_BYTES


func pack(moment: RigMoment, conditions: int) -> PackedByteArray:
	var playing := 0
	var of_stacks := PackedInt64Array()
	for layer in moment.stacks.size():
		if not moment.stacks[layer].is_idle():
			playing |= 1 << layer
			_add_stack(of_stacks, moment.stacks[layer], moment.elapsed)
	var header: PackedInt64Array = [moment.speed_steps, moment.step, moment.frozen]
	for signed: int in [moment.aim_steps, moment.blend_steps.x, moment.blend_steps.y]:
		header.append(_folded(signed))
	header.append_array([conditions, playing])
	var usual: PackedInt64Array = [RigUnits.SUBTICKS, moment.speed_steps, 0, 0, 0, 0, 0, 1]
	var data: PackedByteArray = [0]
	var unusual := PackedInt64Array()
	for bit in header.size():
		if header[bit] != usual[bit]:
			data[0] |= 1 << bit
			unusual.append(header[bit])
	data.append_array(_varints(unusual + of_stacks))
	data.append(_checksum(data, _seed))
	return data


## Fills a new moment, and returns the conditions' bits. Only bytes that [method pack] can give are
## taken: others are an error, and give -1.
func unpack(data: PackedByteArray, moment: RigMoment) -> int:
	if data.size() >= 2 and data.size() <= MOST_BYTES:
		var numbers := RigNumbers.new(data)
		var conditions := _read(numbers, moment)
		if numbers.is_sound and has_room(moment.stacks) and pack(moment, conditions) == data:
			return conditions
	var cause := "they are damaged, or from another character or build"
	push_error(
		(
			"These bytes are not a playhead of %s: %s. Compare `hash` on both sides."
			% [_rules.name, cause]
		)
	)
	return -1


func _add_stack(numbers: PackedInt64Array, stack: RigStack, elapsed: int) -> void:
	var count := stack.outgoing.size()
	var time := stack.time + elapsed
	var is_fresh := stack.is_fresh and elapsed == 0
	var marks := (2 * count + int(is_fresh)) * RigUnits.SERIALS + stack.serial
	numbers.append_array([marks, _number(stack.playable), time])
	if count:
		numbers.append_array([_rules.fades.find(stack.fade), stack.lead])
	for each in stack.outgoing:
		numbers.append_array([_number(each.playable), time + each.ahead])
		if count > 1:
			numbers.append(each.share)
		for axis in _axes(each.playable):
			numbers.append(_folded(each.blend[axis]))


func _read(numbers: RigNumbers, moment: RigMoment) -> int:
	var layers := _rules.layer_names.size()
	moment.speed_steps = numbers.field(0, RigUnits.SUBTICKS, RigUnits.MOST_SPEED)
	moment.step = numbers.field(1, moment.speed_steps, RigUnits.MOST_SPEED ** 2 / RigUnits.SUBTICKS)
	moment.frozen = numbers.field(2, 0, RigUnits.MOST_SPAN)
	moment.aim_steps = _unfolded(numbers.field(3, 0, 2 * RigUnits.MOST_AIM_STEPS))
	for axis in 2:
		moment.blend_steps[axis] = _unfolded(
			numbers.field(4 + axis, 0, 2 * RigUnits.MOST_BLEND_STEPS)
		)
	var conditions := numbers.field(6, 0, (1 << _rules.condition_bits.size()) - 1)
	var playing := numbers.field(7, 1, (1 << layers) - 1)
	numbers.require(playing & 1 == 1)
	for layer in layers:
		moment.stacks.append(
			_read_stack(numbers, layer) if playing >> layer & 1 else RigStack.new()
		)
	return conditions


func _read_stack(numbers: RigNumbers, layer: int) -> RigStack:
	var stack := RigStack.new()
	var marks := numbers.take(2 * (_MOST_OUTGOING + 1) * RigUnits.SERIALS - 1)
	var count := marks / RigUnits.SERIALS / 2
	stack.serial = marks % RigUnits.SERIALS
	stack.is_fresh = marks / RigUnits.SERIALS % 2 == 1
	stack.playable = _read_state(numbers, layer)
	stack.time = numbers.take(RigUnits.MOST_TIME - 1)
	if count:
		stack.fade = _rules.fades[numbers.take(_rules.fades.size() - 1)]
		stack.lead = numbers.take(stack.fade)
	var shares_left := RigUnits.ALL_SHARES
	for _index in count:
		var playable := _read_state(numbers, layer)
		var ahead := numbers.take(RigUnits.MOST_TIME - 1) - stack.time
		var share := numbers.take(shares_left) if count > 1 else shares_left
		numbers.require(share > 0)
		shares_left -= share
		var blend := Vector2i.ZERO
		for axis in _axes(playable):
			blend[axis] = _unfolded(numbers.take(2 * RigUnits.MOST_BLEND_STEPS))
		stack.outgoing.append(RigOutgoing.new(playable, ahead, share, blend))
	return stack


func _read_state(numbers: RigNumbers, layer: int) -> RigPlayable:
	var playable := _rules.numbered[numbers.take(_rules.states.size())]
	numbers.require(playable.layer == layer if playable else layer != RigUnits.BASE)
	return playable


static func _number(playable: RigPlayable) -> int:
	return playable.number if playable else 0


static func _axes(playable: RigPlayable) -> int:
	return playable.axes if playable else 0


# 0, -1, 1, -2 and so on become 0, 1, 2, 3.
static func _folded(signed: int) -> int:
	return 2 * signed if signed >= 0 else -2 * signed - 1


static func _unfolded(number: int) -> int:
	return -(number + 1) / 2 if number % 2 else number / 2


static func _varints(numbers: PackedInt64Array) -> PackedByteArray:
	var data := PackedByteArray()
	for number in numbers:
		while number >= 128:
			data.append(number & 127 | 128)
			number >>= 7
		data.append(number)
	return data


static func _checksum(data: PackedByteArray, start: int) -> int:
	for byte in data:
		start = (start * 31 + byte) & 255
	return start
