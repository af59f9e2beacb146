local corpus = require "spec.support.corpus"
local maze = require "spec.path.maze"
local prowl = require "prowl"
local seeded = require "spec.support.random"

local SEEDS = tonumber(os.getenv "PROWL_SEEDS") or 8

describe("paths among walls without thickness", function()
  for seed = 1, SEEDS do
    it("are the limit of those among thin walls, seed " .. seed, function()
      local random, walls, slabs, thin = seeded(seed), {}, {}, 1e-4
      for i = 1, 14 do
        local x, y, length, is_level =
          random.integer(0, 9), random.integer(0, 9), random.integer(1, 4), random.chance(0.5)
        local width, height = is_level and length or 0, is_level and 0 or length
        walls[i] = { x, y, x + width, y + height }
        slabs[i] = { x = x - thin, y = y - thin, width = width + 2 * thin, height = height + 2 * thin }
      end
      local walkable = { { x = 0, y = 0, width = 10, height = 10 } }
      local thick = assert(prowl.zone.from_shapes { walkable = walkable, obstacles = slabs })
      local zone = assert(prowl.zone.from_shapes { walkable = walkable, walls = walls })
      local function point() return { random.integer(0, 9) + 0.5, random.integer(0, 19) / 2 + 0.25 } end
      for trip = 1, 200 do
        if trip == 100 then zone:prepare() end
        local from, to = point(), point()
        local expected, path = thick:find_path(from, to), zone:find_path(from, to)
        assert((expected == nil) == (path == nil))
        assert(not path or math.abs(path:length() - expected:length()) < 50 * thin)
        assert(not path or zone:find_path(from, to, { method = "funnel" }):length() > path:length() - 1e-9)
      end
    end)
  end
end)

describe("paths round corners that are a rounding error apart", function()
  for seed = 1, SEEDS do
    it("are those round single corners, seed " .. seed, function()
      local random, plain, chipped = seeded(seed), {}, {}
      for i = 1, 40 do -- a star, each of whose inner corners is split in two
        local x, y = prowl.math.direction(i * math.pi / 20)
        local radius, chip = i % 2 == 0 and random.number(1, 9) or 10, 2 ^ -random.integer(42, 49)
        plain[i] = { x * radius, y * radius }
        chipped[#chipped + 1] = plain[i]
        if i % 2 == 0 then chipped[#chipped + 1] = { x * radius - y * chip, y * radius + x * chip } end
      end
      local function outline(vertices)
        local face = {}
        for i = 1, #vertices do
          face[i] = i
        end
        return assert(prowl.zone.new { vertices = vertices, faces = { face }, weld = 0 })
      end
      local expected, zone = outline(plain), outline(chipped)
      for trip = 1, 600 do
        if trip == 300 then zone:prepare() end
        local from, to = { expected:random_point() }, { expected:random_point() }
        assert(math.abs(zone:find_path(from, to):length() - expected:find_path(from, to):length()) < 1e-8)
      end
    end)
  end
end)

describe("paths over several floors", function()
  local files = { "data/keep.obj" }
  if corpus.present then
    files[2], files[3] = corpus.path "navmeshes/nav_test.tiled.bin", corpus.path "navmeshes/blender-level.nav.obj"
  else
    pending "the corpus: PROWL_CORPUS is not set"
  end

  local function assert_on_ground(zone, path)
    local points = maze.waypoints(path)
    for i = 2, #points do
      for share = 0.25, 0.75, 0.25 do
        local a, b, at = points[i - 1], points[i], {}
        for axis = 1, 3 do
          at[axis] = a[axis] + (b[axis] - a[axis]) * share
        end
        local is_step = math.abs(a[1] - b[1]) + math.abs(a[3] - b[3]) < 1e-9
        local x, y, z = zone:nearest(at)
        assert(math.abs(x - at[1]) + math.abs(z - at[3]) < 1e-2, "off the mesh")
        assert(math.abs(y - at[2]) < (is_step and 1 or 1e-2), "off the ground")
      end
    end
  end

  for _, file in ipairs(files) do
    it("keep to the ground of " .. file:match "[^/]*$" .. ", however they are found", function()
      local zone, prepared = assert(prowl.zone.load(file)), assert(prowl.zone.load(file)):prepare()
      for _ = 1, 15 * SEEDS do
        local from = { zone:random_point() }
        local to = { zone:random_point { near = from, radius = 1000 } }
        local path, funnel = assert(zone:find_path(from, to)), assert(zone:find_path(from, to, { method = "funnel" }))
        assert(math.abs(prepared:find_path(from, to):length() - path:length()) < 1e-8)
        assert(funnel:length() > path:length() - 1e-8)
        assert_on_ground(zone, path)
        assert_on_ground(zone, funnel)
      end
    end)
  end
end)
