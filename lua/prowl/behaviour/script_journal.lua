-- Records the calls that a script makes in a turn, and has a replay answer them from the record.
local code = require "prowl.behaviour.script_code"
local contents = require "prowl.world.save_contents"
local native = require("prowl.core").sandbox

local journal = {}

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

local MOST_CALLS_A_TURN, MOST_CALLED_BACK = 65536, 256

---Stands for a local that a replay leaves as it finds it.
journal.LEFT_ALONE = setmetatable({}, {})

---The script that is running. Its calls are recorded, or else answered by `answer`, unless it is `paused`.
local current = { thread = false, npc = false, turn = false, paused = false, answer = false }
journal.current = current

---Stands for what a save could not hold, and for the result of a C function that a replay held back. In a replay
---anything may be done with it. Afterwards, any use of it raises.
journal.UNKNOWN = setmetatable({}, {})
for event in ("index newindex call add sub mul div mod pow unm idiv concat"):gmatch "%a+" do
  getmetatable(journal.UNKNOWN)["__" .. event] = function()
    return current.answer and journal.UNKNOWN or error("this value could not be saved", 2)
  end
end

---Tables and functions of Prowl's own, which a replay need not watch and must not put back.
journal.unwatched = setmetatable({ [current] = true, [journal] = true }, { __mode = "k" })

local function pack(...) return { n = select("#", ...), ... } end

---Tables that were made for one script alone, so that a save need not look for them among the game's.
journal.private = setmetatable({}, { __mode = "k" })

---The table in which an NPC keeps the tables that its methods fill again at each call.
---@param self any
---@return table?
function journal.owner_of(self)
  local npc = current.npc --[[@as prowl.Npc]]
  return npc.mod and npc.mod_results or type(self) == "table" and self or nil
end

-- A replay does not repeat the script's functions that a call ran, so it is told what their upvalues and the NPC's
-- memory then were. Each is a call named "=", with its entries, and its position among what is held or else its place.
local function record_callbacks(turn)
  local calls, held = turn.calls, turn.held
  table.insert(turn.callbacks, current.npc.memory)
  for _, container in ipairs(turn.callbacks) do
    local bytes, at = native.pack(contents.of(container), held, turn.named, MOST_CALLED_BACK), #calls
    local place = held[container] or type(container) == "function" and code.place_of(container)
    if bytes and place then
      calls[at + 1], calls[at + 2], calls[at + 3] = "=", bytes, place
    end
  end
  turn.callbacks = nil
end

---Notes that Prowl is calling one of a user's functions.
---@param callback function
function journal.note_callback(callback)
  local turn = current.paused and current.turn
  if not turn or turn.callbacks and turn.callbacks[callback] then return end
  turn.callbacks = turn.callbacks or {}
  turn.callbacks[#turn.callbacks + 1], turn.callbacks[callback] = callback, true
end

---Keeps the journal's `handlers`, which has the events of each function that the script has given to `world:on`.
---@param name string of a call
---@param results table
---@param ... any its arguments
function journal.note_handler(name, results, ...)
  local self, event, handler = ...
  if name ~= "on" and name ~= "off" or not results[1] or self ~= current.npc.world then return end
  local log, events = current.turn.log, { name == "on" and event or nil }
  log.handlers = log.handlers or {}
  for _, other in ipairs(log.handlers[handler] or {}) do
    events[#events + 1] = other ~= event and other or nil
  end
  log.handlers[handler] = events[1] and events
end

-- A call is its name, its results, and which table the first of those is: an argument, by its position, or the NPC's
-- own, by its key. The tables that a C function of the game's gives are the game's, and any others are copied.
local function record(name, results, ...)
  local turn, first, filled = current.turn, results[2], nil
  if not turn then return end
  if type(first) == "table" and name ~= "C" then
    local owner = journal.owner_of((...))
    filled = owner and rawequal(rawget(owner, "npc:" .. name), first) and "npc:" .. name
    for i = 2, select("#", ...) do
      if rawequal(first, (select(i, ...))) then filled = i end
    end
  end
  local calls, at = turn.calls, #turn.calls
  calls[at + 1] = name
  calls[at + 2] = native.pack(results, turn.held, turn.named, name == "C" and math.huge or nil)
  calls[at + 3] = filled or false
  journal.note_handler(name, results, ...)
  if turn.callbacks then record_callbacks(turn) end
  if type(first) == "table" and getmetatable(first) then
    require("prowl.behaviour.script_surroundings").take_named(turn, { first })
  end
  if at >= 3 * MOST_CALLS_A_TURN then
    turn.calls, turn.is_lost, current.thread = {}, true, false
  end
end

---Makes a function whose calls from a script are recorded, and are answered from the record in a replay.
---@param name string
---@param method function
---@param may_block? boolean then it cannot be called under pcall
---@return function
function journal.wrap(name, method, may_block)
  local function wrapper(...)
    if current.paused or not current.thread then return method(...) end
    local results
    if current.answer then
      results = select(2, assert(native.unwatched(current.answer, name, ...)))
    else
      current.paused = true
      results = may_block and pack(true, method(...)) or pack(pcall(method, ...))
      current.paused = false
      record(name, results, ...)
    end
    if not results[1] then error(results[2], 2) end
    return unpack(results, 2, results.n)
  end
  journal.unwatched[wrapper] = true
  return wrapper
end

---Calls `resume(...)`, which runs a turn and does not raise.
---@param npc prowl.Npc
---@param thread thread
---@param turn table|false in a replay it has an `answer` for each call
---@param resume function
---@param ... any
---@return any, any, any
function journal.run(npc, thread, turn, resume, ...)
  local outer_thread, outer_npc, outer_turn = current.thread, current.npc, current.turn
  local was_paused, outer_answer = current.paused, current.answer
  current.thread, current.npc, current.turn = turn and thread, npc, turn
  npc.script, current.paused, current.answer = thread, false, turn and turn.answer or false
  local ok, first, second = resume(...)
  npc.script = false
  if turn and current.paused then turn.is_lost = true end -- it raised or waited inside a function that was lent
  current.thread, current.npc, current.turn = outer_thread, outer_npc, outer_turn
  current.paused, current.answer = was_paused, outer_answer
  return ok, first, second
end

return journal
