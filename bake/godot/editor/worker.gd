@tool
extends Node
## One `rigtool serve` process, which takes requests in turn while the editor goes on.
##
## Each answer has a [code]report[/code], which is null if there is none, and an [code]error[/code],
## which is "" if there is none.

## It has started on a request, or has nothing left to do.
signal activity_changed
## Requests are numbered in turn.
signal answered(number: int, answer: Dictionary)

const RigProgram := preload("program.gd")
const NOT_FOUND := "rigtool was not found."

## What it is doing, for the user to read; or "".
var activity := ""

# Each a {message, activity}. The first is being worked on.
var _waiting: Array[Dictionary] = []
var _answers := 0
var _process_info := {}
var _thread: Thread


func _exit_tree() -> void:
	stop()
	if _thread:
		_thread.wait_to_finish()
		_thread = null


## Runs a command as on the command line, with `--json`. [param input] is its standard input.
func run(arguments: Array, doing := "", input := "") -> Dictionary:
	return await _send({type = "Run", arguments = arguments + ["--json"], input = input}, doing)


## Asks one of the questions that only the plugin has, about a manifest or some paths.
func ask(type: String, about: Variant) -> Dictionary:
	return await _send({type = type, about = about}, "")


func is_idle() -> bool:
	return _waiting.is_empty()


func _send(message: Dictionary, doing: String) -> Dictionary:
	var number := _answers + _waiting.size()
	_waiting.append({message = message, activity = doing})
	if _waiting.size() == 1:
		_start_next()
	var reply: Array = await answered
	while reply[0] != number:
		reply = await answered
	return reply[1]


func _start_next() -> void:
	activity = _waiting[0].activity if _waiting else ""
	activity_changed.emit()
	if _waiting.is_empty():
		return
	if _process_info.is_empty() and RigProgram.find():
		_process_info = OS.execute_with_pipe(RigProgram.find(), ["serve"])
	if _process_info.is_empty():
		_finish.call_deferred({report = null, error = NOT_FOUND})
		return
	_thread = Thread.new()
	_thread.start(_exchange.bind(_process_info, JSON.stringify(_waiting[0].message, "", false)))


# On the thread. An answer is a line with its size, and then that many bytes of JSON.
func _exchange(process: Dictionary, line: String) -> void:
	var pipe: FileAccess = process.stdio
	var size := 0
	if process.get("has_greeted") or pipe.get_line() == "rigtool":
		process.has_greeted = true
		pipe.store_line(line)
		size = pipe.get_line().to_int()
	var bytes := _read(pipe, size)
	if size > 0 and bytes.size() == size:
		# Unlike Godot's JSON, this keeps integers as integers.
		_finish.call_deferred(str_to_var(bytes.get_string_from_utf8()))
	else:
		_give_up.call_deferred()


static func _read(pipe: FileAccess, size: int) -> PackedByteArray:
	var bytes := PackedByteArray()
	while bytes.size() < size:
		var more := pipe.get_buffer(size - bytes.size())
		if more.is_empty():
			break
		bytes.append_array(more)
	return bytes


func _give_up() -> void:
	var error := "rigtool stopped before it was done. Try again."
	if not _process_info.get("has_greeted"):
		error = "%s %s is another program, or too old." % [NOT_FOUND, RigProgram.find()]
	stop()
	_finish({report = null, error = error})


func _finish(answer: Dictionary) -> void:
	if not is_inside_tree():
		return
	if _thread:
		_thread.wait_to_finish()
		_thread = null
	_waiting.pop_front()
	_answers += 1
	_start_next()
	answered.emit(_answers - 1, answer)


## Ends the process. The next request starts another.
func stop() -> void:
	if _process_info and OS.is_process_running(_process_info.pid):
		OS.kill(_process_info.pid)
	_process_info = {}
