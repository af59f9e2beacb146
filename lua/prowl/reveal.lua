-- A player's view of the enemies. It keeps nothing of its own: all comes from the team's contacts, which are saved.
local check = require "prowl.check"
local npcs = require "prowl.world.npc"
local worlds = require "prowl.world"

local reveal = {}

---@class prowl.RevealView
---@field private world prowl.World
---@field private team integer
---@field private fade number
---@field private duration number
---@field private marker number
local View = {}
local META = { __index = View }

local function ramp(seconds, length) return seconds >= length and 1 or seconds / length end

local function appearance(view, visible, seen_at, shown_at, empty_at)
  local now = view.world.now
  if seen_at < 0 then return nil end
  local risen = ramp(seen_at - shown_at, view.fade)
  if visible then return "visible", risen end
  local age = now - seen_at
  local left = math.min(view.duration, view.world.forget)
  if age >= left or now - empty_at >= view.fade then return nil end
  local settled = view.marker * (1 - age / left)
  local opacity = risen + (settled - risen) * ramp(age, view.fade)
  return "remembered", opacity * (1 - (now > empty_at and ramp(now - empty_at, view.fade) or 0))
end

-- The first NPC among those slots for which there is something to draw, and what.
local function show(view, first, last)
  local world = view.world
  while true do
    local slot, visible, seen_at, shown_at, empty_at, x, y, z = world.perception:contact(view.team, first, last)
    if not slot then return nil end
    local state, opacity = appearance(view, visible, seen_at, shown_at, empty_at)
    if state and z then return world.npcs[slot], state, opacity, x, y, z end
    if state then return world.npcs[slot], state, opacity, x, y end
    first = slot + 1
  end
end

local function next_known(view, previous) return show(view, previous and previous.slot + 1 or 1, #view.world.npcs) end

local VIEW_OPTIONS = check.schema "fade:seconds duration:seconds marker:share"

---@param world prowl.World
---@param team? integer 1 by default
---@param options? { fade: number?, duration: number?, marker: number? }
---@return prowl.RevealView
function reveal.new(world, team, options)
  local name = "prowl.reveal.new"
  check.that(name, "world", world, worlds.is_world(world), "a world")
  local view = check.read(name, options, VIEW_OPTIONS)
  view.world, view.team = world, npcs.team(name, team or 1)
  view.fade, view.duration, view.marker = view.fade or 0.3, view.duration or 10, view.marker or 0.5
  return setmetatable(view, META)
end

---Each known enemy, whether it is "visible" or "remembered", its opacity, and the point to draw it at.
---@return fun(view: table, previous: prowl.Npc?): prowl.Npc?, "visible"|"remembered", number, number, number, number
---@return table
function View:each() return next_known, self end

---The same for one NPC, or nil if there is nothing to draw.
---@param npc prowl.Npc
---@return "visible"|"remembered"|nil state, number? opacity, number? x, number? y, number? z
function View:get(npc)
  check.that("view:get", "npc", npc, npcs.is_npc(npc), "an NPC")
  if npc.world ~= self.world or npc.removed or not show(self, npc.slot, npc.slot) then return nil end
  return select(2, show(self, npc.slot, npc.slot))
end

return reveal
