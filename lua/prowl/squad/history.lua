-- What has lately happened to an NPC: a short history for people to read, and the latest of each event that its
-- behaviours listen for.
local arguments = require "prowl.world.arguments"
local check = require "prowl.check"
local new_table = require("prowl.core").sandbox.table
local sections = require "prowl.world.sections"
local senses = require "prowl.world.senses"

---@class prowl.Npc
local Npc = {}
local history = { Npc = Npc }

-- `npc.past` is a count of entries, then a ring of them: time, event, subject and detail.
local LENGTH, SIZE = 12, 4
local GATHER_SECONDS = 0.05 -- after which a squad looks for news among its members
local MOST_SIGNALS = 64
local NPC_META, STAGES = arguments.npc_meta, senses.STAGES

local ABOUT_AN_NPC, WORTH_NOTING = { spotted = true, lost = true, heard = true, caught = true }, {}
for event in ("awareness stuck unreachable use_started search_ended"):gmatch "%S+" do
  WORTH_NOTING[event] = true
end

---@return any[] ring
function history.new()
  local ring = new_table(1 + LENGTH * SIZE, 0)
  ring[1] = 0
  return ring
end

---Adds an entry, unless it repeats the last.
---@param npc prowl.Npc
---@param event string
---@param subject any a name or an id
---@param detail? string|false
function history.note(npc, event, subject, detail)
  local ring = npc.past
  local count = ring[1]
  local at = (count - 1) % LENGTH * SIZE + 2
  subject, detail = subject or false, detail or false
  if ring[at + 1] ~= event or ring[at + 2] ~= subject or ring[at + 3] ~= detail then
    ring[1], at = count + 1, count % LENGTH * SIZE + 2
  end
  ring[at], ring[at + 1], ring[at + 2], ring[at + 3] = npc.world.now, event, subject, detail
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
  if count >= MOST_SIGNALS then signals[oldest] = nil end
end

---From now on the NPC keeps the latest of this event, and is woken by it.
---@param npc prowl.Npc
---@param name string
---@return prowl.Signal
function history.listen(npc, name)
  local signals = npc.signals or {}
  if not signals[name] then
    drop_oldest(signals)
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
  if is_live and (ABOUT_AN_NPC[event] or second and event == "awareness") then
    history.note(npc, event, detail and detail.identity, second)
  elseif WORTH_NOTING[event] and is_live then
    local subject = getmetatable(detail) == NPC_META and detail.identity or type(detail) ~= "table" and detail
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
  arguments.live("npc:history", self)
  check.that("npc:history", "list", list, list == nil or type(list) == "table", "a table to fill")
  list = list or {}
  local ring, i = self.past, 1
  local kept = math.min(ring[1], LENGTH)
  while i <= kept or rawget(list, i) ~= nil do
    local at, entry = (ring[1] - kept + i - 1) % LENGTH * SIZE + 2, type(list[i]) == "table" and list[i] or {}
    entry.time, entry.event = (tonumber(ring[at]) or 0) + 0.0, tostring(ring[at + 1])
    entry.subject, entry.detail = ring[at + 2] or nil, ring[at + 3] or nil
    list[i], i = i <= kept and entry or nil, i + 1
  end
  return list
end

-- A ring's entries are only ever shown, so any values will do.
local function take_ring(npc, saved)
  local ring = npc.past
  for i = 1, math.min(saved[1], LENGTH) * SIZE + 1 do
    ring[i] = saved[i] or false
  end
  return ring
end

local function is_count(value) return value >= 0 and value < 1e15 and value % 1 == 0 end

local function are_signals(signals)
  for name, signal in next, signals do
    if type(name) ~= "string" or type(signal) ~= "table" then return false end
    if not (is_count(signal.serial) and type(signal.time) == "number") then return false end
  end
  return true
end

sections.fields.past = { first = {}, fits = function(ring) return is_count(ring[1]) end, take = take_ring }
sections.fields.serial = { first = 0, fits = is_count }
sections.fields.signals = { first = false, type = "table", fits = are_signals }

return history
