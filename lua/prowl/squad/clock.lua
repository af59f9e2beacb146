-- The game's time of day, in hours. It runs on by itself from wherever the game last set it.
local arguments = require "prowl.world.arguments"
local brain = require "prowl.world.brain"
local check = require "prowl.check"
local sections = require "prowl.world.sections"
local space = require "prowl.world.space"

---@class prowl.World
local World = {}
---@class prowl.Npc
local Npc = {}
local clock = { World = World, Npc = Npc, DAY = 24 }

local JUMP_HOURS = 0.25 -- a greater change wakes every NPC, as does a much faster rate

-- The hour at the time `set_at`, the hours in a second, and how often the game has set it.
local FIRST = { hour = 0, set_at = 0, rate = 1 / 60, count = 0 }

---@param world prowl.World
---@return number hour from 0 up to 24
---@return number rate
function clock.read(world)
  local setting = world.clock_setting or FIRST
  local hour = setting.hour + (world.now - setting.set_at) * setting.rate
  return hour - math.floor(hour / clock.DAY) * clock.DAY, setting.rate
end

---Call it once, or at every frame.
---@param hour number
---@param rate? number the hours that pass in a second; by default as before
function World:set_clock(hour, rate)
  arguments.world("world:set_clock", self)
  check.value("world:set_clock", "hour", hour, "distance")
  if rate ~= nil then check.value("world:set_clock", "rate", rate, "distance") end
  local was_hour, was_rate = clock.read(self)
  local jump = math.abs(hour % clock.DAY - was_hour)
  local is_abrupt = math.min(jump, clock.DAY - jump) > JUMP_HOURS or rate and rate > 2 * was_rate
  for slot = 1, is_abrupt and #self.npcs or 0 do
    if not self.npcs[slot].removed then brain.wake(self.npcs[slot]) end
  end
  local setting = self.clock_setting or { rate = FIRST.rate, count = 0 }
  setting.count = setting.count + 1
  self.clock_setting, setting.hour, setting.set_at, setting.rate = setting, hour + 0.0, self.now, rate or setting.rate
end

---@param ... nil
---@return number hour from 0 up to 24
function World:clock(...)
  arguments.world("world:clock", self, ...)
  return (clock.read(self))
end

---@param ... nil
---@return number hour from 0 up to 24
function Npc:clock(...) return (clock.read(arguments.live("npc:clock", self, ...))) end

sections.register {
  name = "clock",
  save = function(world) return world.clock_setting end,
  check = function(_, saved)
    if not saved then return end
    sections.conform(saved, FIRST, "clock")
    sections.need(
      space.is_finite(saved.hour) and space.is_finite(saved.set_at) and space.is_finite(saved.rate),
      "clock"
    )
  end,
  restore = function(world, saved) world.clock_setting = saved end,
}

return clock
