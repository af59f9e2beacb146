local corpus = require "spec.support.corpus"
local maze = require "spec.path.maze"
local prowl = require "prowl"
local seeded = require "spec.support.random"

local function check_shape(level, path, from, to)
  local points = maze.waypoints(path)
  assert(maze.distance(points[1], from) == 0 and maze.distance(points[#points], to) == 0, "wrong ends")
  for i = 2, #points do
    local a, b, c = points[i - 1], points[i], points[i + 1]
    assert(maze.is_clear(level, a, b), "through a wall")
    assert(not c or (b[1] - a[1]) * (c[2] - a[2]) ~= (b[2] - a[2]) * (c[1] - a[1]), "a point that is no turn")
  end
end

describe("paths on random meshes", function()
  for seed = 1, tonumber(os.getenv "PROWL_SEEDS") or 16 do
    it("match a visibility graph, seed " .. seed, function()
      local random = seeded(seed)
      local level = maze.new(random, random.integer(5, 10), random.number(0.1, 0.35), seed % 2 == 0)
      local points = maze.points(level, random, 14)
      local shortest = maze.oracle(level, points)
      local zone = assert(prowl.zone.new { vertices = level.vertices, faces = level.faces })
      local prepared = assert(prowl.zone.new { vertices = level.vertices, faces = level.faces }):prepare()
      assert.is_true(prepared:is_prepared())
      for _, from in ipairs(points) do
        for _, to in ipairs(points) do
          local length = shortest(from, to)
          assert(zone:reachable(from, to) == (length < math.huge))
          for way, asked in ipairs { zone, prepared, zone } do
            local path, reason = asked:find_path(from, to, { method = way == 3 and "funnel" or "shortest" })
            if length == math.huge then
              assert(path == nil and reason == "unreachable")
            else
              check_shape(level, assert(path), from, to)
              local excess = path:length() - length
              assert(excess > -1e-9 and (way == 3 or excess < 1e-9), ("way %d is %g too long"):format(way, excess))
            end
          end
        end
      end
    end)
  end

  it("are as long with an index as without, on a mesh too large for the oracle", function()
    local random = seeded(99)
    local level = maze.new(random, 50, 0.25, false)
    local zone = assert(prowl.zone.new { vertices = level.vertices, faces = level.faces })
    local trips = {}
    for i = 1, 600 do
      local from, to = { zone:random_point() }, { random.integer(0, 50), random.integer(0, 50) }
      local path = zone:find_path(from, to)
      trips[i] = { from, to, path and path:length() }
    end
    zone:prepare()
    for _, trip in ipairs(trips) do
      local path = zone:find_path(trip[1], trip[2])
      assert(path and math.abs(path:length() - trip[3]) < 1e-8 or not path and not trip[3])
    end
  end)
end)

if corpus.present then
  describe("paths on the corpus", function()
    for _, map in ipairs { "arena", "ironharvest" } do
      it("have their published lengths on " .. map, function()
        local zone = assert(prowl.zone.load(corpus.path("paths/" .. map .. ".obj")))
        for _ = 1, 2 do
          for _, query in ipairs(corpus.queries(corpus.path("paths/" .. map .. ".paths"))) do
            local length = assert(zone:find_path(query[1], 0, query[2], query[3], 0, query[4])):length()
            assert(math.abs(length - query[5]) <= 1e-4 * query[5], length .. " is not " .. query[5])
          end
          zone:prepare()
        end
      end)
    end
  end)
else
  pending "the corpus: PROWL_CORPUS is not set"
end
