-- A player's view of the enemies. It keeps nothing of its own: all comes from the team's contacts, which are saved.
local check = require "prowl.check"
local npcs = require "prowl.world.npc"
local senses = require "prowl.world.senses"
local worlds = require "prowl.world"

local reveal = {}

---@class prowl.RevealView
---@field private world prowl.World
---@field private team integer
---@field private fade number
---@field private duration number
---@field private marker number
---@field private iterator function
local View = {}
local META = { __index = View }

local function ramp(seconds, length) return seconds >= length and 1 or seconds / length end

local function appearance(view, contact)
  local now = view.world.now
  if not contact.known or contact.seen_at < 0 then return nil end
  local risen = ramp(contact.seen_at - contact.shown_at, view.fade)
  if contact.visible then return "visible", risen end
  local age = now - contact.seen_at
  local left = math.min(view.duration, view.world.forget)
  if age >= left or now - contact.empty_at >= view.fade then return nil end
  local settled = view.marker * (1 - age / left)
  local opacity = risen + (settled - risen) * ramp(age, view.fade)
  return "remembered", opacity * (1 - (now > contact.empty_at and ramp(now - contact.empty_at, view.fade) or 0))
end

local function show(view, contact)
  local state, opacity = appearance(view, contact)
  local point = contact.seen
  if not state then return nil end
  if point[3] then return state, opacity, point[1], point[2], point[3] end
  return state, opacity, point[1], point[2]
end

local function next_known(view, previous)
  local side = senses.side(view.world, view.team)
  local contacts, at = side.contacts, previous and view.cursor or 0
  if previous and not (contacts[at] and contacts[at].subject == previous) then -- the loop removed some, or is nested
    at = at - 1
    for i, contact in ipairs(contacts) do
      if contact.subject == previous then at = i end
    end
  end
  for i = at + 1, #contacts do
    view.cursor = i
    if appearance(view, contacts[i]) then return contacts[i].subject, show(view, contacts[i]) end
  end
end

---@param world prowl.World
---@param team? integer 1 by default
---@param options? { fade: number?, duration: number?, marker: number? }
---@return prowl.RevealView
function reveal.new(world, team, options)
  local name = "prowl.reveal.new"
  check.that(name, "world", world, worlds.is_world(world), "a world")
  options = check.options(name, options, { "fade", "duration", "marker" })
  local view = { world = world, team = npcs.team(name, team or 1), cursor = 0 }
  view.fade, view.duration, view.marker = options.fade or 0.3, options.duration or 10, options.marker or 0.5
  for _, key in ipairs { "fade", "duration", "marker" } do
    check.that(name, key, view[key], type(view[key]) == "number" and view[key] >= 0, "a number, zero or more")
  end
  check.that(name, "marker", view.marker, view.marker <= 1, "an opacity from 0 to 1")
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
  local contact = senses.side(self.world, self.team).records[npc]
  if not contact then return nil end
  return show(self, contact)
end

return reveal
