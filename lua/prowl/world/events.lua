-- The methods of a world that queue events and call the game's handlers.
local arguments = require "prowl.world.arguments"
local check = require "prowl.check"
local history = require "prowl.squad.history"

---@class prowl.World
local World = {}

local NIL, NPC_META = arguments.NIL, arguments.npc_meta

-- A list of handlers is replaced rather than changed, since it may be in use.
local function without(name, world, event, handler)
  check.that(name, "event", event, type(event) == "string", "an event's name", 1)
  check.value(name, "handler", handler, "function", 1)
  local list = {}
  for _, each in ipairs(world.handlers[event] or list) do
    if each ~= handler then list[#list + 1] = each end
  end
  return list
end

---@param event string
---@param handler fun(npc: prowl.Npc, ...)
---@return function handler
function World:on(event, handler)
  arguments.world("world:on", self)
  local list = without("world:on", self, event, handler)
  list[#list + 1], self.handlers[event] = handler, list
  return handler
end

---@param event string
---@param handler function
function World:off(event, handler)
  arguments.world("world:off", self)
  local list = without("world:off", self, event, handler)
  self.handlers[event] = list[1] and list
end

---Queues an event for the end of the update. It is @private to Prowl's files;
---games call npc:emit.
---@param event string
---@param npc prowl.Npc
---@param detail? any
---@param second? any
---@param third? any
function World:post(event, npc, detail, second, third)
  history.record(npc, event, detail, second, third)
  if not self.handlers[event] then
    if event == "script_error" then print(("prowl: %s stopped: %s\n%s"):format(tostring(npc), detail, second)) end
    return
  end
  local queue, at = self.events, self.posted
  queue[at + 1], queue[at + 2], queue[at + 3] = event, npc, detail == nil and NIL or detail
  queue[at + 4], queue[at + 5] = second == nil and NIL or second, third == nil and NIL or third
  self.posted = at + 5
end

---Calls the handlers of the events that are waiting, as the end of an update does.
---If one raises, the events after its own wait for the next time.
function World:flush()
  arguments.at_rest("world:flush", self)
  while self.delivered < self.posted do
    local queue, at = self.events, self.delivered
    local handlers, npc = self.handlers[queue[at + 1]], queue[at + 2]
    local detail, second, third = queue[at + 3], queue[at + 4], queue[at + 5]
    if detail == NIL then detail = nil end
    if third == NIL then third = nil end
    local other = getmetatable(detail) == NPC_META and detail
    self.delivered, queue[at + 2], queue[at + 3], queue[at + 4], queue[at + 5] = at + 5, NIL, NIL, NIL, NIL
    for i = 1, handlers and #handlers or 0 do
      if npc.removed or other and other.removed then break end
      if second == NIL then
        handlers[i](npc, detail)
      else
        handlers[i](npc, detail, second, third)
      end
    end
  end
  self.posted, self.delivered = 0, 0
end

return World
