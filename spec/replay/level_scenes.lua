-- The replay's scenes of senses, changing ground and a populated level. They take what those of scenes.lua do.
local digest_of_save = require("spec.support.saved_scene").digest
local prowl = require "prowl"

local B = prowl.behaviour

local function anywhere(zone, random) return { zone:random_point { seed = random.integer(1, 1e6) } } end

local function senses(add, random)
  local zone = assert(prowl.zone.load "data/keep.obj")
  zone:add_obstacle { x = 20, z = 10, width = 2, height = 1, bottom = 0, top = 1 }
  zone:add_concealment { x = 14, z = 14, radius = 3 }
  for _ = 1, 60 do
    local eye, body = anywhere(zone, random), anywhere(zone, random)
    add(zone:exposure(eye, body, { eye_height = 1.6, height = 1.8, radius = 0.4 }))
    eye[2], body[2] = eye[2] + 1.6, body[2] + 1
    add(zone:cast_ray(eye, body))
    add(zone:hear(eye, body, 40))
    add(zone:sight_polygon(eye, 12, random.number(0, 6), 2))
  end
end

local function ground(add, random, threads)
  local function room()
    local pillar = { x = random.number(3, 9), y = random.number(3, 9), radius = 1 }
    local floor = { x = 0, y = 0, width = 12, height = 12 }
    return assert(prowl.zone.from_shapes { walkable = { floor }, obstacles = { pillar }, radius = 0.3 })
  end
  local zone, digs = room(), {}
  for round = 1, 8 do
    assert(zone:attach(room(), { offset = { 12 * round, 4 * (round % 2) } }))
    digs[round] = zone:add_ground { x = random.number(0, 12 * round), y = -2, radius = random.number(3, 7) }
    if round % 3 == 0 then digs[round - 1]:remove() end
    local trip = { from = anywhere(zone, random), to = anywhere(zone, random) }
    add(zone:find_paths({ trip, { from = { 1, 1 }, to = trip.to } }, { threads = threads }))
    add(zone:can_see(trip.from, trip.to), zone:info().area)
  end
  add(zone:triangles(), zone:encode_changes())
end

local function new_manor(threads)
  local errand = B.script(function(npc)
    for _ = 1, 9 do
      npc:move_to(npc:random_point(200))
      npc:wait(npc:random())
    end
  end)
  local guard = B.priority { B.engage(B.chase { suspicion = 1 }), B.notice(), B.search(), B.surround(), errand }
  local options = { fog = true, seed = 3, threads = threads, behaviours = { guard = guard } }
  return assert(prowl.level.load("data/manor.tmx", options)).world
end

local function manor(add, random, threads)
  local world, heard = new_manor(threads), {}
  for npc in world:each() do
    if npc.team == 2 then npc:set { squad = "watch" } end
  end
  for frame = 1, 600 do
    if frame == 1 or frame == 301 then
      for _, event in ipairs { "awareness", "door_opened", "caught", "script_error", "script_restarted" } do
        world:on(event, function(npc) heard[add(event, npc, world:time())] = true end)
      end
    end
    if frame % 100 == 1 then world:get("hero").agent:set_position(anywhere(world.zone, random)) end
    if frame % 250 == 50 then world:alert(2, world:get "hero") end
    world:update(1 / 20)
    if frame == 300 then world = assert(new_manor(threads):restore(world:encode())) end
    if frame % 50 == 0 then add(world.crowd:positions()) end
  end
  local went_wrong = heard.script_error or heard.script_restarted
  assert(heard.awareness and heard.door_opened and not went_wrong, "the scene has gone dull")
  add(digest_of_save(world:encode()))
end

return { senses = senses, ground = ground, manor = manor }
