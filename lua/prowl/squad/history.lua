-- What has lately happened to an NPC: a short history for people to read, and the latest of each event that its
-- behaviours listen for.
local arguments = require "prowl.world.arguments"
local check = require "prowl.check"
local new_table = require("prowl.core").sandbox.table
local plain = require "prowl.world.plain"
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

local WORTH_NOTING = {}
for event in ("spotted lost heard awareness caught stuck unreachable use_started search_ended"):gmatch "%S+" do
  WORTH_NOTING[event] = true
end

---@return any[] ring
function history.new()
  local ring = new_table(1 + LENGTH * SIZE, 0)
  ring[1] = 0
  for i = 2, 1 + LENGTH * SIZE do
    ring[i] = false
  end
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
  if WORTH_NOTING[event] and not npc.removed then
    local subject = getmetatable(detail) == NPC_META and detail.identity or type(detail) ~= "table" and detail
    history.note(npc, event, subject, type(second) == "string" and second or type(third) == "string" and third)
  end
  local squad = (event == "awareness" or event == "lost") and npc.member and npc.member.squad
  if squad then squad.poll_at = math.min(squad.poll_at, npc.world.now + GATHER_SECONDS) end
  local signals = not npc.removed and npc.signals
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

local function save(world)
  local saved, signals, slot = { rings = {}, serials = {} }, {}, 0
  for npc in world:each() do
    slot = slot + 1
    saved.rings[slot], saved.serials[slot], signals[slot] = npc.past[1] > 0 and npc.past, npc.serial, npc.signals or nil
  end
  saved.signals = next(signals) and plain.encode(signals)
  return saved
end

local NOTHING = { rings = {}, serials = {} }
local SIGNAL = { serial = 0, time = 0 }

-- A ring's entries are only ever shown, so any values will do.
local function verify(_, saved, _, in_hand)
  saved = saved or NOTHING
  sections.conform(saved, NOTHING, "history")
  local signals = not saved.signals and {} or type(saved.signals) == "string" and plain.decode(saved.signals)
  sections.need(signals, "signals") ---@cast signals table
  for slot = 1, #in_hand.ids do
    local ring, own = saved.rings[slot], signals[slot]
    sections.need(not ring or type(ring) == "table" and sections.is_whole(ring[1], 0, 1e15), "history")
    sections.need(sections.is_whole(saved.serials[slot] or 0, 0, 1e15) and type(own or saved) == "table", "signals")
    for name, signal in next, own or NOTHING.rings do
      sections.conform(type(name) == "string" and signal, SIGNAL, "signals")
    end
  end
  return signals
end

local function restore(world, saved, signals)
  saved = saved or NOTHING
  for slot, npc in ipairs(world.npcs) do
    npc.past = saved.rings[slot] or npc.past[1] == 0 and npc.past or history.new()
    npc.serial, npc.signals = saved.serials[slot] or 0, signals[slot] or false
  end
end

sections.register { name = "history", save = save, check = verify, restore = restore }

return history
