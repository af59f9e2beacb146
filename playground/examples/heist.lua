-- Steal the crown from the vault, top right.
local prowl = require "prowl"
local B = prowl.behaviour

-- Each guard does the first of these that applies.
local function guard(routine)
  return B.priority {
    B.chase { suspicion = 1 },
    B.notice(),
    B.search { duration = 6 },
    B.investigate(),
    routine,
  }
end

-- The walls, doors, bushes and routes are from Tiled.
local level = assert(prowl.level.load("manor.tmx", {
  fog = { cell_size = 4 },
  defaults = { speed = 36 },
}))
local world, hero = level.world, level.named.hero
hero.agent:set { speed = 60 }

local round = B.patrol { points = "route", wait = 1 }
world:define("patrol", guard(round))
world:define("watch", guard(B.guard()))
level.named.gardener:set_behaviour "patrol"
level.named.steward:set_behaviour "patrol"
level.named.sentry:set_behaviour "watch"

-- Crates block feet and eyes, wherever you drag them.
for _, at in ipairs { { 96, 232 }, { 256, 208 } } do
  local crate = { width = 18, height = 18 }
  crate.x, crate.y = at[1], at[2]
  level.zone:add_obstacle(crate)
end

world:on("awareness", function(npc, _, stage)
  if npc ~= hero then
    print(npc:id(), "is " .. stage)
  end
end)

world:on("caught", function(npc)
  print(npc:id(), "throws you out")
  hero.agent:teleport(40, 264)
  world:clear_contacts(hero)
end)

local crown = level.named.crown.centre
local prize = level.zone:add_area(
  "crown",
  { x = crown[1], y = crown[2], radius = 6 }
)

local is_taken = false
local function update()
  if is_taken or hero:distance_to(crown) > 12 then
    return
  end
  print "You have the crown. Its bell rings!"
  is_taken = true
  prize:remove()
  world:noise(crown, 400, hero)
end

return {
  world = world,
  player = hero,
  update = update,
  hint = "Click to sneak, or use WASD. Drag crates,"
    .. " open doors, and click guards to read minds.",
}
