package weightfile

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"github.com/tacit/tacit/internal/format"
)

// floatTypes maps the types of safetensors to those of format.ElementOf.
var floatTypes = map[safetensors.DType]string{safetensors.F16: "f2", safetensors.BF16: "bf2", safetensors.F32: "f4", safetensors.F64: "f8"}

// readSafetensors reads each pair of tensors "weight" and "bias", as PyTorch names those of a
// linear layer, after any prefix such as "fc.". The weight has one row per output.
func readSafetensors(data []byte) (*Weights, error) {
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, format.Errorf("the file is truncated, damaged or not safetensors (%w)", err).Try("copy or save it again")
	}
	w, names := &Weights{}, slices.Sorted(slices.Values(file.Names()))
	for _, name := range names {
		prefix, isWeight := strings.CutSuffix(name, "weight")
		tensor, _ := file.Tensor(name)
		shape := tensor.Shape()
		// A vector under a prefix is the scale of a normalisation layer.
		if !isWeight || tensor.DataLen() == 0 || len(shape) != 2 && (len(shape) != 1 || prefix != "") {
			continue
		}
		l := layer{name: name, inputs: int(shape[len(shape)-1]), settled: true}
		if l.values, err = decodeTensor(name, tensor); err != nil {
			return nil, err
		}
		l.outputs = len(l.values) / l.inputs
		if bias, ok := file.Tensor(prefix + "bias"); ok {
			if l.bias, err = decodeTensor(prefix+"bias", bias); err != nil {
				return nil, err
			}
			if len(l.bias) != l.outputs {
				return nil, format.Errorf("%s has %d row(s), but its bias has %d entries", format.Quote(name), l.outputs, len(l.bias)).
					Try("save one row of weights per output, as PyTorch does")
			}
		}
		w.layers = append(w.layers, l)
	}
	if w.layers == nil {
		return nil, format.Errorf("no tensor is a matrix called weight; the file has %s", format.List(names)).Try("save a linear layer's state_dict")
	}
	return w, nil
}

func decodeTensor(name string, tensor safetensors.TensorView) ([]float64, error) {
	element, ok := format.ElementOf(floatTypes[tensor.DType()], binary.LittleEndian)
	if !ok {
		return nil, format.Errorf("%s has the type %v", format.Quote(name), tensor.DType()).Try("save it as F16, BF16, F32 or F64")
	}
	values := make([]float64, len(tensor.Data())/element.Size)
	for k := range values {
		values[k] = element.Decode(tensor.Data()[k*element.Size:])
	}
	return values, nil
}
