-- Twelve NPCs compete for five slots, while the game interrupts and removes them, replaces objects and restores saves.
-- It judges by the events and by where NPCs stand, not by the reservations. Gives the clashes and the uses.
local new_random = require "spec.support.random"
local prowl = require "prowl"

local B = prowl.behaviour

return function(zone, seed)
  local draw, clashes, uses, users = new_random(seed), 0, 0, {}
  local behaviours = {
    sleeper = B.loop(B.priority { B.use { tag = "bed", duration = 1 }, B.wait(0.3) }),
    restless = B.loop(B.priority { B.timeout(2, B.use "seat"), B.timeout(0.5, B.wander()), B.wait(0.1) }),
    scripted = B.script(function(npc)
      while true do
        npc:run(B.use { tag = "seat", duration = 0.5, patience = 2 })
        npc:wait(0.2)
      end
    end),
  }
  local world =
    prowl.world.new { zone = zone, seed = seed, behaviours = behaviours, defaults = { radius = 0.3, speed = 5 } }
  local middle = { zone:random_point { seed = seed } }
  local function place() return { zone:random_point { near = middle, radius = 6, seed = draw.integer(1, 1e9) } } end
  local function spawn(id)
    world:spawn { id = id, position = place(), behaviour = draw.pick { "sleeper", "restless", "scripted" } }
  end
  local function furnish(id)
    world:add_object {
      id = id,
      tags = { "bed", "seat" },
      slots = { { position = place() }, id > 1 and { position = place(), tags = "seat" } or nil },
    }
  end
  world:on("script_error", function(_, message) error(message) end)
  world:on("use_ended", function(npc) users[npc:id()] = nil end)
  world:on("use_started", function(npc, id, slot)
    for _, other in pairs(users) do
      clashes = clashes + (other == id * 10 + slot and 1 or 0)
    end
    users[npc:id()], uses = id * 10 + slot, uses + 1
  end)
  for id = 1, 12 do
    spawn(id)
    if id <= 3 then furnish(id) end
  end
  for _ = 1, 400 do
    world:update(0.05)
    local id, event = draw.integer(1, 12), draw.integer(1, 60)
    if event == 1 then
      world:get(id):remove()
      users[id] = nil
      spawn(id)
    elseif event == 2 then
      world:get(id):set_behaviour(draw.pick { "sleeper", "restless" })
    elseif event == 3 then
      assert(world:restore(world:encode()))
    elseif event == 4 and id <= 3 then
      world:remove_object(id)
      furnish(id)
      for user, slot in pairs(users) do
        if math.floor(slot / 10) == id then users[user] = nil end
      end
    end
  end
  return clashes, uses
end
