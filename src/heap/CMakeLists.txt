coldbrew_layer(heap DEPENDS coldbrew_base)
