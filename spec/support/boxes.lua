-- 3D levels made of boxes.
local prowl = require "prowl"

local boxes = {}

-- Closed boxes, each { x0, y0, z0, x1, y1, z1 } with y up, baked for a body of radius 0.3.
function boxes.bake(list)
  local vertices, faces = {}, {}
  for _, box in ipairs(list) do
    local n = #vertices
    for i = 0, 7 do
      vertices[n + i + 1] = { box[i % 2 == 0 and 1 or 4], box[i % 4 < 2 and 2 or 5], box[i < 4 and 3 or 6] }
    end
    for _, quad in ipairs {
      { 3, 7, 8, 4 },
      { 1, 2, 6, 5 },
      { 1, 3, 4, 2 },
      { 5, 6, 8, 7 },
      { 1, 5, 7, 3 },
      { 2, 4, 8, 6 },
    } do
      faces[#faces + 1] = { n + quad[1], n + quad[2], n + quad[3] }
      faces[#faces + 1] = { n + quad[1], n + quad[3], n + quad[4] }
    end
  end
  local level = { vertices = vertices, faces = faces }
  return assert(prowl.zone.bake(level, { radius = 0.3, height = 1.8, step = 0.4 }))
end

-- Three storeys. The ground floor has a wall at x = 14 and a low crate, and the second a wall at x = 6 and, from
-- x = 16 on, no floor.
function boxes.house()
  return boxes.bake {
    { 0, -0.2, 0, 20, 0, 10 },
    { 14, 0, 0, 14.4, 2.8, 8 },
    { 10, 0, 4, 10.6, 0.6, 6 },
    { 0, 2.8, 0, 16, 3, 10 },
    { 6, 3, 0, 6.4, 5.8, 8 },
    { 0, 5.8, 0, 20, 6, 10 },
  }
end

return boxes
