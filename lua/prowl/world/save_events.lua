-- The events that are waiting for their handlers, as when a game saves from one, or makes a noise and then saves.
local journal = require "prowl.behaviour.script_journal"
local references = require "prowl.world.references"

local save_events = {}

local NIL = require("prowl.world.arguments").NIL
local SIZE = 5 -- of an event in the queue: its name, its NPC and three values

---@param saving table
---@return table[]? events
function save_events.save(saving)
  local world, events = saving.world, {}
  for at = world.delivered, world.posted - 1, SIZE do
    local event, is_live = {}, true
    for i = 1, SIZE do
      local value = world.events[at + i]
      if value ~= NIL then event[i] = value end
      is_live = is_live and not (getmetatable(value) == getmetatable(world.events[at + 2]) and value.removed)
    end
    events[#events + 1] = is_live and event or nil
  end
  return references.export(references.exporter(saving), events)
end

---@param loading table
---@param saved table[]
function save_events.restore(loading, saved)
  local world, importer = loading.world, references.importer(loading)
  for _, event in ipairs(references.import(importer, saved)) do
    if type(event[1]) == "string" and world.by_id[event[2].identity] == event[2] then
      for i = 1, SIZE do
        local is_missing = event[i] == nil or event[i] == journal.LEFT_ALONE
        world.events[world.posted + i] = is_missing and NIL or event[i]
      end
      world.posted = world.posted + SIZE
    end
  end
  references.give_up(importer.holes)
end

return save_events
