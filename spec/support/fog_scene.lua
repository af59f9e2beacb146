-- A seeded game that does a little of everything to a fog. It finds members by id, so it can go on with a loaded one.
local new_random = require "spec.support.random"

local scene = { WIDTH = 150, HEIGHT = 80, TEAMS = 3 }

local function anywhere(random) return { random.number(-2, scene.WIDTH + 2), random.number(-2, scene.HEIGHT + 2) } end

local function add_or_remove(fog, random)
  local id, team = random.integer(1, 30), random.integer(1, scene.TEAMS)
  if fog:get(id) then return random.chance(0.3) and fog:get(id):remove() end
  if random.chance(0.5) then
    local radius, linger = random.pick { 0, 1.5 }, random.pick { 0, 0.25 }
    return fog:add_stalker { id = id, position = anywhere(random), team = team, radius = radius, linger = linger }
  end
  local options = { id = id, position = anywhere(random), team = team, radius = random.integer(3, 45) }
  options.mode = random.pick { "basic", "basic", "accurate", "circular" }
  options.angle = random.chance(0.3) and 2 or nil
  return fog:add_explorer(options)
end

local function change_member(fog, random)
  local member = fog:get(random.integer(1, 30))
  if not member then return end
  if random.chance(0.8) then return member:set_position(anywhere(random)) end
  if random.chance(0.3) then return member:set { team = random.integer(1, scene.TEAMS) } end
  if member.reveal then return member:reveal(0.3, random.integer(1, scene.TEAMS)) end
  member:set { heading = random.number(0, 7), radius = random.integer(3, 45) }
end

local function change_world(fog, random)
  local column, row = random.integer(1, scene.WIDTH), random.integer(1, scene.HEIGHT)
  local team, other = random.integer(1, scene.TEAMS), random.integer(1, scene.TEAMS)
  if random.chance(0.7) then return fog:set_opaque(column, row, random.chance(0.8)) end
  if random.chance(0.7) then return fog:set_height(column, row, random.integer(0, 2)) end
  if random.chance(0.6) then return fog:share(team, other, random.chance(0.5)) end
  if random.chance(0.8) then return fog:reveal({ x = column, y = row, radius = 6 }, team) end
  fog:reset(team)
end

-- Makes the changes of one frame, and updates.
function scene.play(fog, frame)
  local random = new_random(frame)
  for _ = 1, frame == 1 and 200 or random.pick { 0, 1, 4, 40 } do
    random.pick { add_or_remove, change_member, change_member, change_world }(fog, random)
  end
  fog:update(0.1)
end

-- All that the teams know.
function scene.knowledge(fog)
  local parts = {}
  for team = 1, scene.TEAMS do
    parts[#parts + 1] = fog:pixels { team = team, layout = "mask" }
    for member in fog:each() do
      if member.is_visible then
        local facts = { tostring(member:is_visible(team)), member:last_seen_age(team) or "", member:last_seen(team) }
        parts[#parts + 1] = member:id() .. table.concat(facts, " ")
      end
    end
  end
  return table.concat(parts, "\n")
end

return scene
