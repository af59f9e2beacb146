-- 3D levels as lists of four-cornered faces, each counterclockwise from outside. Y is up.
local faces = {}

---Adds a block's top, then its sides and its underside.
---@param list number[][][]
---@param top number[][]
---@param bottom number
---@return number[][][] list
function faces.add_block(list, top, bottom)
  local underside = {}
  table.insert(list, top)
  for i, from in ipairs(top) do
    local to = top[i % 4 + 1]
    underside[5 - i] = { from[1], bottom, from[3] }
    table.insert(list, { to, from, underside[5 - i], { to[1], bottom, to[3] } })
  end
  table.insert(list, underside)
  return list
end

---As prowl.zone.new and zone:set_occluders take them.
---@param list number[][][]
---@return { vertices: number[][], faces: integer[][] }
function faces.geometry(list)
  local geometry = { vertices = {}, faces = {} }
  for i, corners in ipairs(list) do
    table.move(corners, 1, 4, 4 * i - 3, geometry.vertices)
    geometry.faces[i] = { 4 * i - 3, 4 * i - 2, 4 * i - 1, 4 * i }
  end
  return geometry
end

return faces
