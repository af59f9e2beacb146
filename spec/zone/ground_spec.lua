-- Changed ground against an oracle: a zone built afresh from the same shapes.
local prowl = require "prowl"
local new_random = require "spec.support.random"

local ROUNDS = tonumber(os.getenv "PROWL_ROUNDS") or 1

local function rectangle(x, y, width, height) return { x = x, y = y, width = width, height = height } end

local function moved(shape, dx, dy)
  if not shape[1] then
    return { x = shape.x + dx, y = shape.y + dy, width = shape.width, height = shape.height, radius = shape.radius }
  end
  local points = {}
  for i = 1, #shape, 2 do
    points[i], points[i + 1] = shape[i] + dx, shape[i + 1] + dy
  end
  return points
end

-- On the lattice, shapes touch and overlap exactly.
local function random_shape(random, size, on_lattice)
  local function between(low, high) return low + (high - low) * random.number() end
  if on_lattice then
    local function whole(low, high) return math.floor(between(low, high + 1)) end
    return rectangle(whole(0, size - 2), whole(0, size - 2), whole(1, 4), whole(1, 4))
  end
  local x, y, form = between(0, size), between(0, size), random.number()
  if form < 0.3 then return { x = x, y = y, radius = between(0.6, 3) } end
  if form < 0.6 then return rectangle(x, y, between(0.5, 6), between(0.5, 6)) end
  return { x, y, x + between(2, 7), y + between(-1, 1), x + between(-1, 4), y + between(2, 7) }
end

local function assert_same_ground(zone, fresh, random, options)
  local own, wanted = zone:info(), fresh:info()
  assert.near(wanted.area, own.area, 1e-5 * wanted.area)
  for _ = 1, 12 do
    local ax, ay = fresh:random_point { seed = math.floor(random.number() * 1e9) }
    local bx, by = fresh:random_point { seed = math.floor(random.number() * 1e9) }
    local expected, path = fresh:find_path(ax, ay, bx, by, options), zone:find_path(ax, ay, bx, by, options)
    assert.equal(expected == nil, path == nil)
    if path then assert.near(expected:length(), path:length(), 1e-4) end
    assert.equal(fresh:can_see(ax, ay, bx, by), zone:can_see(ax, ay, bx, by))
    assert.near(fresh:wall_distance(ax, ay), zone:wall_distance(ax, ay), 1e-4)
  end
end

describe("changed ground", function()
  for _, radius in ipairs { 0, 0.3 } do
    it("equals a fresh zone after digs, fills and crates, at radius " .. radius, function()
      for seed = 1, 8 * ROUNDS do
        local random, on_lattice, rooms, digs = new_random(seed), seed % 2 == 0, {}, {}
        for i = 1, 25 do
          rooms[i] = random_shape(random, 30, on_lattice)
        end
        local zone = assert(prowl.zone.from_shapes { walkable = rooms, radius = radius })
        local loaded, crate = zone:info(), seed % 4 < 2 and rectangle(10.2, 10.2, 7.1, 2.1)
        if crate then zone:add_obstacle(crate) end
        for step = 1, 60 do
          if #digs > 0 and random.number() < 0.3 then
            table.remove(digs, 1 + math.floor(random.number() * #digs)).handle:remove()
          else
            local shape = random_shape(random, 34, on_lattice)
            digs[#digs + 1] = { shape = shape, handle = assert(zone:add_ground(shape)) }
          end
          if step % 10 == 0 then
            local walkable = {}
            for i, room in ipairs(rooms) do
              walkable[i] = room
            end
            for _, dig in ipairs(digs) do
              walkable[#walkable + 1] = dig.shape
            end
            local fresh = assert(prowl.zone.from_shapes { walkable = walkable, radius = radius })
            if crate then fresh:add_obstacle(crate) end
            assert_same_ground(zone, fresh, random, step % 20 == 0 and { clearance = 0.11, snap = 0.01 } or nil)
          end
        end
        for _, dig in ipairs(digs) do
          dig.handle:remove()
        end
        if not crate then
          assert.same({ loaded.polygons, loaded.vertices }, { zone:info().polygons, zone:info().vertices })
        end
      end
    end)

    it("equals a fresh zone as pieces come and go, at radius " .. radius, function()
      for seed = 1, 6 * ROUNDS do
        local random, size, plans = new_random(seed), 16, {}
        local far = seed % 3 == 0 and 1e5 or 0
        for i = 1, 3 do
          local obstacles = {}
          for k = 1, 10 do
            obstacles[k] = random_shape(random, 9, seed % 2 == 0)
            if seed % 2 == 0 then obstacles[k] = moved(obstacles[k], 5 * (k % 2), 5 * (k % 3 % 2)) end
          end
          local shape = rectangle(0, 0, size, size)
          shape.holes = obstacles
          plans[i] = { shape = shape, zone = assert(prowl.zone.from_shapes { walkable = { shape }, radius = radius }) }
        end
        local home = rectangle(-size, 0, size, size)
        local zone, placed = assert(prowl.zone.from_shapes { walkable = { home }, radius = radius }), {}
        for step = 1, 24 do
          local place = math.floor(random.number() * 9)
          if placed[place] then
            placed[place].handle:remove()
            placed[place] = nil
          else
            local plan = plans[1 + math.floor(random.number() * 3)]
            local x, y = far + place % 3 * size, far + math.floor(place / 3) * size + place % 3 * 2.5
            placed[place] =
              { plan = plan, x = x, y = y, handle = assert(zone:attach(plan.zone, { offset = { x, y } })) }
          end
          if step % 6 == 0 then
            local walkable = {}
            for index = 0, 8 do
              local piece = placed[index]
              if piece then
                local shape = moved(piece.plan.shape, piece.x, piece.y)
                shape.holes = {}
                for k, hole in ipairs(piece.plan.shape.holes) do
                  shape.holes[k] = moved(hole, piece.x, piece.y)
                end
                walkable[#walkable + 1] = shape
              end
            end
            walkable[#walkable + 1] = home
            assert_same_ground(zone, assert(prowl.zone.from_shapes { walkable = walkable, radius = radius }), random)
          end
        end
      end
    end)
  end
end)
