@tool
extends Node
## One `rigtool serve` process, which takes requests in turn while the editor goes on.
##
## Each answer has a [code]report[/code], which is null if there is none, and an [code]error[/code],
## which is "" if there is none.

## It has started on a request, or has nothing left to do.
signal activity_changed

const RigProgram := preload("program.gd")
const NOT_FOUND := "rigtool was not found."
const CLOSED := "The plugin has been switched off."
## The one activity that is seen through when the editor closes.
const SAVING := "Saving"

## What it is doing, for the user to read; or "".
var activity := ""

# The first is being worked on.
var _waiting: Array[RigRequest] = []
var _process_info := {}
var _thread: Thread
var _is_closed := false


class RigRequest:
	signal answered(answer: Dictionary)

	var message: Dictionary
	var activity: String


func _exit_tree() -> void:
	var is_save := func(request: RigRequest) -> bool: return request.activity == SAVING
	if not _waiting.any(is_save):
		stop()
	_join_thread()
	for request: RigRequest in _waiting.slice(1).filter(is_save) if _process_info else []:
		_exchange(_process_info, request.message)
	stop()
	_is_closed = true
	while _waiting:  # Godot reports a function that is left waiting as a leak
		_waiting.pop_front().answered.emit({report = null, error = CLOSED})


## Runs a command as on the command line, with `--json`. [param input] is its standard input.
func run(arguments: Array, doing := "", input := "") -> Dictionary:
	return await _send({type = "Run", arguments = arguments + ["--json"], input = input}, doing)


## Asks one of the questions that only the plugin has, about a manifest or some paths.
func ask(type: String, about: Variant) -> Dictionary:
	return await _send({type = type, about = about}, "")


func is_idle() -> bool:
	return _waiting.is_empty()


## Ends the process. The next request starts another.
func stop() -> void:
	if _process_info and OS.is_process_running(_process_info.pid):
		OS.kill(_process_info.pid)
	_process_info = {}


func _send(message: Dictionary, doing: String) -> Dictionary:
	if _is_closed:
		return {report = null, error = CLOSED}
	var request := RigRequest.new()
	request.message = message
	request.activity = doing
	_waiting.append(request)
	if _waiting.size() == 1:
		_start_next()
	return await request.answered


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
	_thread.start(_exchange.bind(_process_info, _waiting[0].message))


# It blocks. An answer is a line with its size, and then that many bytes of JSON.
func _exchange(process: Dictionary, message: Dictionary) -> void:
	var pipe: FileAccess = process.stdio
	var size := 0
	if process.get("has_greeted") or pipe.get_line() == "rigtool":
		process.has_greeted = true
		pipe.store_line(JSON.stringify(message, "", false))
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
	if _is_closed:
		return
	_join_thread()
	var request: RigRequest = _waiting.pop_front()
	_start_next()
	request.answered.emit(answer)


func _join_thread() -> void:
	if _thread:
		_thread.wait_to_finish()
		_thread = null
