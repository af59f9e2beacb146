-- Random worlds, and random things that a game does to them. Whatever a world saves should have a part in this.
local B = require "prowl.behaviour"
local mods = require "prowl.mod"
local new_random = require "spec.support.random"
local prowl = require "prowl"
local random_levels = require "spec.support.random_levels"
local random_mods = require "spec.support.random_mods"

local random_world = {}

local level -- that of the latest world

local EVENTS = [[arrived unreachable stuck link_entered link_left cut_off revealed concealed spotted lost heard
  caught waypoint awareness trapped stranded freed door_opening door_opened door_shut said script_error script_restarted
  squad_message use_started use_ended search_ended peeked]]
local ROLES = { "one", "one", "two", "own", "guard", "guard", "thief", "sentry", "scout", "sneak" }
for role in ("guard garrison garrison sleeper sleeper soldier soldier archer"):gmatch "%S+" do
  ROLES[#ROLES + 1] = role
end

local function describe(value)
  if type(value) == "number" then return ("%.17g"):format(value) end
  return type(value) == "userdata" and "member " .. value:id()
    or type(value) == "table" and not value.id and "table"
    or tostring(value)
end

local function new_behaviours(draw)
  local points = { level.point(2, 2), level.point(18, 2), level.point(5.001, 5) }
  local route = B.patrol { points = points, order = "random", wait = 0.3 }
  return {
    one = assert(mods.compile(random_mods(draw, true), "one.lua", { seconds = 30 })),
    two = assert(mods.compile(random_mods(draw, true), "two.lua", { seconds = 30 })),
    own = assert((loadstring or load)(random_mods(draw, false), "=own"))(B),
    guard = B.priority { B.chase(), B.search { duration = 2 }, B.investigate(), route },
    thief = B.priority { B.flee(), B.seek() },
    sentry = B.priority { B.notice(), B.investigate { wait = 0.5 }, B.guard() },
    scout = B.loop(B.sequence { B.timeout(2, B.explore()), B.timeout(1, B.ambush()) }),
    sneak = B.priority { B.hide(), B.wander() },
    garrison = assert(mods.load("examples/mods/garrison.lua", { seconds = 30 })),
    sleeper = B.priority {
      B.on("alarm", B.position { tests = { { "influence", map = "fear", weight = -1 }, { "walk", weight = -0.2 } } }),
      B.schedule { [0] = B.loop(B.use { tag = "bed", duration = 0.5 }), [12] = B.role("lookout", B.use "post") },
    },
    soldier = B.loop(B.priority {
      B.engage(B.sequence { B.flank(), B.chase() }, { turn = 1 }),
      B.search { exits = 1 },
      B.surround(),
      B.follow_leader(),
      B.wander(),
    }),
    archer = B.utility {
      { B.take_cover { wait = 0.3, peek = 0.2 }, score = { input = "distance", from = 6, to = 0 } },
      { B.keep_distance(), score = 0.4 },
      { B.use "bed", score = 0.1 },
    },
  }
end

---A world as a game would set it up, the same for the same seed. Its events are added to `log`.
function random_world.new(seed, log)
  local draw = new_random(seed)
  level = draw.pick(seed % 2 == 0 and random_levels.with_floors or random_levels.flat)
  local zone = level.zone()
  local world = prowl.world.new {
    zone = zone,
    fog = draw.chance(0.3) and prowl.fog.new { zone = zone, cell_size = 0.5 } or nil,
    seed = seed,
    behaviours = new_behaviours(draw),
    defaults = { radius = 0.3, speed = 3, sight = { radius = 8 } },
    calm = 2,
  }
  for event in EVENTS:gmatch "%S+" do
    world:on(
      event,
      function(npc, detail, second)
        log[#log + 1] = ("%.2f %s %s %s %s"):format(
          world:time(),
          event,
          tostring(npc),
          describe(detail),
          describe(second)
        )
      end
    )
  end
  return world
end

local function spawn(world, draw, id, x, y)
  local options = { id = id, position = level.point(x, y), team = draw.integer(1, 2), behaviour = draw.pick(ROLES) }
  if id == 1 and draw.chance(0.5) then
    options.driven, options.behaviour = true, nil
  end
  options.sight = draw.chance(0.5) and { radius = 6, angle = 2 } or nil
  options.squad = draw.chance(0.7) and "squad " .. options.team or nil
  world:spawn(options)
end

local function add_ground(zone, id, ...)
  local shape, options = level.ground(...)
  options.id = id
  zone:add_ground(shape, options)
end

local NEW_MEMBERS = {
  function(zone, id, x, y) zone:add_obstacle(level.box(x, y, 0.6, 0.6), { id = id }) end,
  function(zone, id, x, y) zone:add_area("mud", level.box(x, y, 2, 2), { id = id }) end,
  function(zone, id, x, y)
    zone:add_link { id = id, from = level.point(x, y), to = level.point(15, 3), both_ways = true, cost = 1 }
  end,
  function(zone, id, x, y)
    zone:add_link { id = id, from = level.point(x, y), to = level.point(12, 2), cost = 1, capacity = 1, duration = 1 }
  end,
  function(zone, id, x)
    local options = { id = id, state = "shut", open_time = 0.4, shut_behind = x > 4, keys = x > 6 and "brass" or nil }
    zone:add_door(level.box(x + 3, 0.5, 0.3, 7), options)
  end,
  function(zone, id, _, y) add_ground(zone, id, 8.5, y - 1, 4, 1.4) end,
  function(zone, id, x, y) add_ground(zone, id, x, y - 6, 2, 5.5) end,
  function(zone, id, x) zone:attach(level.piece(), { id = id, offset = level.point(x, -2) }) end,
}

-- A platform, or a block in the way.
local function rebake(zone, x, y)
  local geometry, height = zone:get_geometry "slab", x > 5 and 0.3 or 1.2
  if geometry then return geometry:remove() end
  local vertices = { { x, height, y }, { x, height, y + 2 }, { x + 3, height, y + 2 }, { x + 3, height, y } }
  zone:add_geometry({ vertices = vertices, faces = { { 1, 2, 3, 4 } } }, { id = "slab" })
end

local function change_zone(zone, draw, x, y)
  if level.can_rebake and draw.chance(0.3) then return rebake(zone, x, y) end
  local id = "thing " .. draw.integer(1, 4)
  local member = zone:get(id)
  if not member then return draw.pick(NEW_MEMBERS)(zone, id, x, y) end
  local kind = draw.chance(0.6) and member:type()
  if kind == "obstacle" then
    member:move_to(level.point(x, y), x)
  elseif kind == "door" then
    member:set_state(draw.pick { "open", "shut", "locked" })
  elseif kind == "link" then
    member:set_enabled(not member:is_enabled())
  else
    member:remove()
  end
end

local CHANGES = {
  function(npc) npc:remove() end,
  function(npc, _, x, y) npc:set_behaviour(B.sequence { B.move_to(level.point(x, y)), B.wander() }) end,
  function(npc, draw) npc:set_behaviour(draw.pick(ROLES)) end,
  function(npc, _, x, y) npc.world:noise(level.point(x, y), 10) end,
  function(npc, _, x, y) npc.world:noise(level.point(x, y), 20, npc) end,
  function(npc, draw)
    local team, visibility = draw.integer(1, 3), draw.number(0.2, 2)
    npc:set { team = team, visibility = visibility, blind = draw.chance(0.2) }
  end,
  function(npc, draw) npc:set { shares = draw.chance(0.5), ignored = draw.chance(0.2) } end,
  function(npc) npc.world:alert(npc.team % 2 + 1, npc) end,
  function(npc) npc.world:clear_contacts(npc) end,
  function(npc, draw) npc.world:set_hostile(1, 2, draw.chance(0.7)) end,
  function(npc, draw) npc.world:set_focus(npc, draw.number(2, 9)) end,
  function(npc) npc.agent:set { keys = { "brass" } } end,
  function(npc, _, x, y) npc.agent:move_to(level.point(x + 10, y)) end,
  function(npc, draw) npc:set_behaviour(B.move_to { obstacle = "thing " .. draw.integer(1, 4) }) end,
  function(npc, draw) npc.agent:set { costs = { mud = draw.number(1, 5) }, speed = draw.number(1, 4) } end,
}

local function change_objects(world, draw, x, y)
  local id = draw.pick { "bed", "bed", "post", "bell", "exit" }
  if not world:object(id) then
    return world:add_object {
      id = id,
      tags = id,
      position = level.point(x, y),
      duration = 1,
      message = id == "bell" and "alarm" or nil,
    }
  end
  if draw.chance(0.2) then return world:remove_object(id) end
  world:set_object(id, { enabled = draw.chance(0.8) })
end

local SQUAD_CHANGES = {
  function(npc, draw, x, y) change_objects(npc.world, draw, x, y) end,
  function(npc, draw, x, y) change_objects(npc.world, draw, x, y) end,
  function(npc, draw) npc:set { squad = draw.pick { "squad 1", "squad 2", false }, silenced = draw.chance(0.2) } end,
  function(npc, draw)
    local news = draw.pick { "team", "sight", "shout", "radio" }
    npc.world:set_squad("squad " .. npc.team, { news = news, delay = draw.number(0, 1), tokens = 1, leader = npc })
  end,
  function(npc, _, x) return npc:send("alarm", { x }) and npc:set_board("count", x) end,
  function(npc) return npc:holder "lookout" and npc:release "lookout" or npc:claim "lookout" end,
  function(npc, draw) npc.world:set_clock(draw.number(0, 24), draw.number(0, 6)) end,
  function(npc, _, x, y) npc:add_influence("fear", level.point(x, y), { radius = 4, fade = 3 }) end,
  function(npc, _, x, y)
    npc.world:noise(level.point(x, y), 30, npc)
    npc.world:alert(npc.team % 2 + 1, npc)
  end,
}

---What a game might do between two updates.
function random_world.change(world, draw)
  local id, x, y = draw.integer(1, 6), draw.number(2, 8), draw.number(2, 5)
  local npc = world:get(id)
  if not npc then return spawn(world, draw, id, x, y) end
  if draw.chance(0.35) then return draw.pick(SQUAD_CHANGES)(npc, draw, x, y) end
  if draw.chance(0.4) then return change_zone(world.zone, draw, x, y) end
  if not npc.agent:settings().driven then draw.pick(CHANGES)(npc, draw, x, y) end
end

---What a game does before every update: it moves its hero.
function random_world.drive(world)
  local hero, phase = world:get(1), world:time() % 8
  if not (hero and hero.agent:settings().driven) then return end
  local point = level.point(12, 3.5)
  point[1] = 2 + 3 * math.min(phase, 8 - phase)
  hero.agent:set_position(point)
end

return random_world
