-- What has lately happened to an NPC: a short history for people to read, and the latest of each event that its
-- behaviours listen for.
local arguments = require "prowl.world.arguments"
local check = require "prowl.check"
local sections = require "prowl.world.sections"
local senses = require "prowl.world.senses"

---@class prowl.Npc
local Npc = {}
local history = { Npc = Npc }

local LENGTH = 12 -- of a history, which the perception keeps
local GATHER_SECONDS = 0.05 -- after which a squad looks for news among its members
local MOST_SIGNALS = 64
local NPC_META, STAGES = arguments.npc_meta, senses.STAGES

-- The perception itself notes what is sensed.
local WORTH_NOTING = {}
for event in ("caught stuck unreachable use_started search_ended"):gmatch "%S+" do
  WORTH_NOTING[event] = true
end

---Adds an entry, unless it repeats the last.
---@param npc prowl.Npc
---@param event string
---@param subject any a name or an id
---@param detail? string|false
function history.note(npc, event, subject, detail)
  local world = npc.world
  world.perception:note(npc.slot, world.now, event, subject, detail)
end

---The latest of one event. Serial numbers rise with each of an NPC's signals, and 0 is for none yet.
---@class prowl.Signal
---@field serial integer
---@field time number
---@field value any
---@field sender prowl.Id|false

local function drop_oldest(signals)
  local count, oldest = 0, nil
  for name, signal in next, signals do
    local least = oldest and signals[oldest].serial or math.huge
    count, oldest = count + 1, (signal.serial < least or signal.serial == least and name < oldest) and name or oldest
  end
  if oldest and count >= MOST_SIGNALS then signals[oldest] = nil end
end

---From now on the NPC keeps the latest of this event, and is woken by it.
---@param npc prowl.Npc
---@param name string
---@return prowl.Signal
function history.listen(npc, name)
  local signals = npc.signals or {}
  if not signals[name] then
    drop_oldest(signals)
    npc.world.has_signals = true
    npc.signals, signals[name] = signals, { serial = 0, time = 0, value = true, sender = false }
  end
  return signals[name]
end

local function raise(npc, signal)
  npc.serial = npc.serial + 1
  signal.serial, signal.time, npc.world.wakes[npc.slot] = npc.serial, npc.world.now, 0
end

---Takes note of one of the world's events. Rising to a stage, or falling to "unaware", is also a signal by that name.
---@param npc prowl.Npc
---@param event string
---@param detail any
---@param second any
---@param third any
function history.record(npc, event, detail, second, third)
  local is_live = not npc.removed
  if WORTH_NOTING[event] and is_live then
    local is_id = type(detail) ~= "userdata" or npc.world.objects_by_id[detail]
    local subject = getmetatable(detail) == NPC_META and detail.identity or is_id and detail
    history.note(npc, event, subject, type(second) == "string" and second or type(third) == "string" and third)
  end
  local squad = (event == "awareness" or event == "lost") and npc.member and npc.member.squad
  if squad then squad.poll_at = math.min(squad.poll_at, npc.world.now + GATHER_SECONDS) end
  local signals = is_live and npc.signals
  if not signals then return end
  if signals[event] then raise(npc, signals[event]) end
  local is_stage = event == "awareness" and signals[second]
  if is_stage and (second == "unaware" or STAGES[second] > STAGES[third]) then raise(npc, signals[second]) end
end

---Hands an NPC a message.
---@param npc prowl.Npc
---@param name string
---@param value any plain data, which nobody else will change
---@param sender? prowl.Id
function history.receive(npc, name, value, sender)
  local signal = history.listen(npc, name)
  signal.value, signal.sender = value, sender or false
  raise(npc, signal)
  history.note(npc, "message", name)
  npc.world:post("squad_message", npc, name, value, sender)
end

---The latest message of that name.
---@param name string
---@return number? age in seconds; nil if there has been none
---@return any value
---@return prowl.Id? sender
function Npc:message(name)
  local world = arguments.live("npc:message", self)
  check.value("npc:message", "name", name, "text")
  local signal = self.signals and self.signals[name]
  if not signal or signal.serial == 0 then return nil end
  return world.now - signal.time, signal.value, signal.sender or nil
end

local function states_of(task)
  if not (task and task.active) then return end
  local state, inner = task.node.states and task.node.states[task.chosen], nil
  for i = #task, 1, -1 do
    inner = task[i].active and task[i] or inner
  end
  if state then return state.name, states_of(inner) end
  return states_of(inner)
end

---The state that each running behaviour.states is in, outermost first.
---@param ... nil
---@return string? ...
function Npc:state(...)
  arguments.live("npc:state", self, ...)
  return states_of(self.task)
end

---@class prowl.HistoryEntry
---@field time number
---@field event string
---@field subject? prowl.Id the other NPC, the object, or the name of the choice, state or message
---@field detail? string

---Its last few decisions and perceptions, oldest first.
---@param list? prowl.HistoryEntry[] a list to fill, whose tables are used again
---@return prowl.HistoryEntry[]
function Npc:history(list)
  local world = arguments.live("npc:history", self)
  check.that("npc:history", "list", list, list == nil or type(list) == "table", "a table to fill")
  list = list or {}
  local perception, kept, i = world.perception, 0, 1
  while kept < LENGTH and perception:history(self.slot, kept) do
    kept = kept + 1
  end
  while i <= kept or rawget(list, i) ~= nil do
    local entry = type(list[i]) == "table" and list[i] or {}
    entry.time, entry.event, entry.subject, entry.detail = perception:history(self.slot, math.max(kept - i, 0))
    entry.event = entry.event or ""
    list[i], i = i <= kept and entry or nil, i + 1
  end
  return list
end

local function is_count(value) return value >= 0 and value < 1e15 and value % 1 == 0 end

local function are_signals(signals)
  for name, signal in next, signals do
    if type(name) ~= "string" or type(signal) ~= "table" then return false end
    if not (is_count(signal.serial) and type(signal.time) == "number") then return false end
  end
  return true
end

sections.fields.serial = { first = 0, rule = "c" }
sections.fields.signals = { first = false, rule = "M", fits = are_signals }

return history
