-- Points spread over all of a zone's floors, by which a team keeps track of where it has looked.
local space = require "prowl.world.space"

local places = {}

local MOST_PLACES = 2000 -- roughly

local function middle(a, b) return { (a[1] + b[1]) / 2, (a[2] + b[2]) / 2, a[3] and (a[3] + b[3]) / 2 } end

-- Halves triangles until they are smaller than the spacing, and keeps one centre for each cell of that size.
local function scatter(world, spacing)
  local coordinates, size = world.zone:triangles(), world.dimensions
  local points, filled, pending = {}, {}, {}
  for i = 1, #coordinates, size do
    pending[#pending + 1] = { coordinates[i], coordinates[i + 1], size == 3 and coordinates[i + 2] or nil }
  end
  while pending[1] do
    local a, b, c = table.remove(pending), table.remove(pending), table.remove(pending)
    local ab, bc, ca = space.distance(a, b), space.distance(b, c), space.distance(c, a)
    if math.max(ab, bc, ca) > 1.5 * spacing then
      if bc >= ab and bc >= ca then
        a, b, c = b, c, a
      elseif ca > ab then
        a, b, c = c, a, b
      end
      local split, last = middle(a, b), #pending
      pending[last + 1], pending[last + 2], pending[last + 3] = a, split, c
      pending[last + 4], pending[last + 5], pending[last + 6] = split, b, c
    else
      local centre, cell = {}, 0.0
      for axis = 1, size do
        centre[axis] = (a[axis] + b[axis] + c[axis]) / 3
        cell = cell * 65536 + math.floor(centre[axis] / spacing) % 65536
      end
      if not filled[cell] then
        points[#points + 1], filled[cell] = centre, true
      end
    end
  end
  return points
end

---The world's places. They are made when first needed, close enough together for that NPC's sight.
---@param npc prowl.Npc
---@return number[][]
function places.of(npc)
  local world = npc.world
  if not world.places[1] then
    local spacing = math.max(npc.range / 6, math.sqrt(world.zone:info().area / MOST_PLACES), world.extent / 1000)
    world.places = scatter(world, spacing)
  end
  return world.places
end

return places
