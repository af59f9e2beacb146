# For love-android 12. The module is named after its folder.
get_filename_component(name "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
file(STRINGS sources.txt sources)

add_library(${name} MODULE ${sources})
set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
target_compile_options(${name} PRIVATE -ffp-contract=off -fno-math-errno -ffunction-sections -fdata-sections)
target_link_options(${name} PRIVATE -Wl,--gc-sections)
target_link_libraries(${name} luajit m)
