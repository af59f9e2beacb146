local prowl = require "prowl"
local support = require "spec.formats.support"

local decode, edit, refused = prowl.zone.decode, support.edit, support.assert_refused

describe("a glTF file", function()
  local plain, outside = support.read "ell.gltf", support.read "ell.outside.gltf"

  it("loads with its buffer inside", function() support.assert_ell(decode(plain)) end)
  it(
    "loads with its buffer beside it",
    function() support.assert_ell(prowl.zone.load(support.path "ell.outside.gltf")) end
  )

  it(
    "loads with quantised, strided and sparse positions, a strip, a fan and nested transforms",
    function() support.assert_ell(decode(support.read "ell.packed.gltf")) end
  )

  it("loads without scenes, and without nodes", function()
    support.assert_ell(decode(edit(support.read "ell.packed.gltf", '"scenes"', '"other"')))
    support.assert_ell(decode(edit(plain, '"nodes":[{', '"other":[{')))
  end)

  it(
    "leaves a skinned mesh where it is, whatever its node's transform",
    function()
      support.assert_ell(
        decode(
          edit(plain, '"mesh":0', '"mesh":0,"skin":0,"translation":[9,0,0]'):gsub('"scene":0', '"skins":[{}]') .. ""
        )
      )
    end
  )

  it("loads from a later glTF 2, unless it needs that version", function()
    support.assert_ell(decode(edit(plain, '"2.0"', '"2.1","minVersion":"2.0"')))
    refused('asset.minVersion is "2.1"', edit(plain, '"2.0"', '"2.1","minVersion":"2.1"'))
    refused('asset.version is "20.0"', edit(plain, '"2.0"', '"20.0"'))
  end)

  it("keeps a far translation exact", function()
    local zone = assert(decode(edit(plain, '"mesh":0', '"mesh":0,"translation":[500000.001,0,0]')))
    assert.equal(500000.001, zone:info().min[1])
  end)

  it("takes an outside buffer from 'files', and otherwise says so", function()
    support.assert_ell(decode(outside, { files = { ["ell buffer.bin"] = support.read "ell buffer.bin" } }))
    refused([[it needs the file "ell buffer.bin"; pass its content in the option 'files']], outside)
    refused("runs past the end of its buffer, which has 2 bytes", outside, { files = { ["ell buffer.bin"] = "ab" } })
  end)

  it("names a missing buffer's path", function()
    local folder = support.scratch_folder "gltf"
    assert(require("prowl.files").write(folder .. "/a.gltf", outside))
    assert.matches(folder .. "/ell buffer.bin: No such file", select(2, prowl.zone.load(folder .. "/a.gltf")), 1, true)
  end)

  it("names only files by relative paths", function()
    for _, uri in ipairs { "/ell.bin", "%2Fell.bin", "C:/ell.bin", "file:ell.bin" } do
      refused("is not a relative path", edit(outside, "ell%20buffer.bin", uri))
    end
  end)

  for _, case in ipairs {
    { '"2.0"', '"1.0"', "export it as glTF 2.0" },
    { '"scene":0', '"extensionsRequired":["KHR_draco_mesh_compression"]', "turn off Data > Compression" },
    { '"scene":0', '"extensionsRequired":["EXT_unknown"]', "requires EXT_unknown" },
    { '"mesh":0', '"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{}}', "EXT_mesh_gpu_instancing" },
    { '"scene":0', '"scene":1', "scene: it names none of the 1 'scenes'" },
    { '"mesh":0', '"mesh":0,"children":[0]', "nodes[0] is in the scene twice, or inside itself" },
    { '"mesh":0', '"mesh":0,"scale":[1,1]', "nodes[0]: 'scale' must be 3 numbers" },
    { '"count":6', '"count":2000000000', "accessors[0]: its 2000000000 items run past the end of bufferViews[0]" },
    { '"count":6', '"count":5', "meshes[0].primitives[0]: there is no vertex 5 among 5" },
    { '"count":12', '"count":11', "its 11 corners do not make whole triangles" },
    { '"bufferView":0,\n"componentType":5126,\n"count":6', '"componentType":5126,"count":9000000', "past the limit" },
    { "5123", "5126", "accessors[1]: 'componentType' must be 5121, 5123 or 5125" },
    { '"byteOffset":0', '"byteStride":4', "'byteStride' must be at least" },
    { "base64,AA", "base64,*A", "buffers[0]: character 1 is not base64" },
  } do
    it("is refused with: " .. case[3], function() refused(case[3], edit(plain, case[1], case[2])) end)
  end
end)

-- gltfpack wrote these, with positions of 14 bits.
describe("a packed GLB file", function()
  for _, name in ipairs { "meshopt", "skinned" } do
    it("loads at its true size and place, " .. name, function()
      local info = assert(prowl.zone.load(support.path("ell." .. name .. ".glb"))):info()
      assert.near(7, info.area, 2e-3)
      for axis, bound in ipairs { 4, 0.5, 4 } do
        assert.near(bound, info.max[axis], 1e-3)
      end
    end)
  end

  it("is refused where its meshopt sizes are wrong", function()
    local glb = support.read "ell.meshopt.glb"
    refused("its meshopt data is damaged", edit(glb, '"byteStride":8,"mode"', '"byteStride":6,"mode"'))
    refused("its meshopt data is damaged", edit(glb, '"TRIANGLES"', '"RECTANGLE"'))
    refused("'count' does not fit its data", edit(glb, '"mode":"ATTRIBUTES"', '"count":99999999   '))
  end)
end)

describe("a GLB file", function()
  local glb = support.read "ell.glb"

  it("gives the node that is picked", function() support.assert_ell(decode(glb, { node = "nav mesh" })) end)
  it("leaves out the nodes that are excepted", function()
    support.assert_ell(decode(glb, { except = "wall" }))
    support.assert_ell(decode(glb, { except = { "nodes[2]" } }))
    support.assert_ell(decode(support.read "ell.obj" .. "\no wall\nv 0 9 0\nf 1 2 -1\n", { except = "wall" }))
    refused('no object is called "wal"', glb, { except = { "wall", "wal" } })
  end)
  it("lists its nodes where it holds a level too", function() refused([['node' from "nav mesh", "wall"]], glb) end)
  it("is refused as version 1", function() refused("GLB version 1", edit(glb, "glTF\2", "glTF\1")) end)

  it("is refused wherever it is cut short", function()
    for size = 4, #glb - 1 do
      refused("cut short", glb:sub(1, size))
    end
  end)
end)
