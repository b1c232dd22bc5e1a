coldbrew_layer(aot DEPENDS coldbrew_launch)
