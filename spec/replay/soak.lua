-- lua spec/replay/soak.lua [MINUTES] plays a world for an hour of its own time, and fails if memory grows.
-- NPCs, obstacles, areas and links come and go under ever new ids, and the world is saved and restored.
package.path = "./?.lua;" .. package.path
local probe = require "probe"
local prowl = require "prowl"
local random = require "spec.support.random"(1)

io.stdout:setvbuf "no"

local B = prowl.behaviour
local MINUTES, FRAMES, POPULATION = tonumber(arg[1]) or 60, 30 * 60, 24

local zone = assert(prowl.zone.load "data/keep.obj"):prepare { background = true }
local world = prowl.world.new {
  zone = zone,
  fog = prowl.fog.new { zone = zone, cell_size = 0.5, fade = 0.2, async = true },
  threads = 2,
  defaults = { speed = 3, sight = { radius = 8, angle = 2 } },
  behaviours = {
    guard = B.priority { B.chase(), B.search(), B.investigate(), B.wander() },
    thief = B.priority { B.hide(), B.wander() },
    seeker = B.priority { B.chase(), B.seek() },
    mod = assert(prowl.mod.load "examples/mods/prankster.lua"),
  },
}
world:on("script_error", function(_, message) error(message) end)
local view = prowl.reveal.new(world, 1)
local grid = prowl.grid.new(64, 64)
local serial, queues = 0, { npc = {}, obstacle = {}, area = {}, link = {} }

-- Gives a new id, and removes the oldest of its kind once there are `most`.
local function next_id(kind, owner, most)
  local queue = queues[kind]
  local oldest = #queue >= most and owner:get(table.remove(queue, 1))
  if oldest then oldest:remove() end
  serial = serial + 1
  queue[#queue + 1] = kind .. serial
  return queue[#queue]
end

local function anywhere() return { zone:random_point() } end

local function spawn()
  world:spawn {
    id = next_id("npc", world, POPULATION),
    position = anywhere(),
    radius = random.pick { 0.3, 0.45 },
    team = random.integer(1, 3),
    behaviour = random.pick { "guard", "guard", "thief", "seeker", "mod" },
  }
end

local function rebuild()
  local x, _, z = zone:random_point()
  zone:add_obstacle({ x = x, z = z, width = 1.5, height = 0.7 }, { id = next_id("obstacle", zone, 6) })
  zone:get(random.pick(queues.obstacle)):move_to(anywhere(), random.number(0, 7))
  zone:add_area("mud", { x = x, z = z, radius = 2 }, { id = next_id("area", zone, 2) })
  zone:add_link { id = next_id("link", zone, 2), from = anywhere(), to = anywhere() }
end

local function ask()
  zone:find_path(anywhere(), anywhere(), { costs = { mud = 3 } })
  zone:start_search(anywhere(), anywhere()):step(5)
  zone:field(anywhere())
  grid:set_blocked(random.integer(1, 64), random.integer(1, 64), random.chance(0.2))
  grid:find_cells(1, 1, 64, 64, { partial = true })
  world.fog:pixels { blur = 1 }
  world:noise(anywhere(), 10)
  for npc in view:each() do
    view:get(npc)
  end
end

local function play_minute()
  for frame = 1, FRAMES do
    world:update(60 / FRAMES)
    if frame % 30 == 0 then spawn() end
    if frame % 30 == 15 then ask() end
    if frame % 150 == 0 then rebuild() end
    if frame % 900 == 450 then assert(world:restore(world:encode())) end
  end
  zone:sync()
  world.fog:sync()
end

local thirds = { lua = { {}, {}, {} }, heap = { {}, {}, {} } }
for minute = 1, MINUTES do
  play_minute()
  -- Compiled traces are LuaJIT's own, and have a limit.
  if jit then jit.flush() end
  collectgarbage()
  collectgarbage()
  local now = { lua = collectgarbage "count", heap = assert(probe.heap_bytes(), "this needs glibc 2.33") / 1024 }
  for kind, size in pairs(now) do
    table.insert(thirds[kind][math.ceil(3 * minute / MINUTES)], size)
  end
  if minute % 5 == 0 then
    print(("minute %2d: Lua %.0f KB, all of malloc %.0f KB"):format(minute, now.lua, now.heap))
  end
end

-- Pools settle during the first third. After that, size varies with what is alive, but a leak lifts even the lowest.
for _, kind in ipairs { "lua", "heap" } do
  local middle, last = thirds[kind][2], thirds[kind][3]
  table.sort(middle)
  table.sort(last)
  local usual = middle[math.ceil(#middle / 2)]
  print(
    ("%s: median %.0f KB in the second third; %.0f to %.0f KB in the last"):format(kind, usual, last[1], last[#last])
  )
  assert(last[1] <= usual, "memory grew")
end
