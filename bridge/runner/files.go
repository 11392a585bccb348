package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/bridge/workspace"
)

// prompt fetches a run's files into the workspace, and returns the prompt that names them.
func (d *driver) prompt(ctx context.Context, order *wire.Run) (engine.Prompt, error) {
	prompt := engine.Prompt{Text: order.GetPrompt(), Collect: order.GetCollect()}
	var names []string
	for i, name := range order.GetFiles() {
		upload, err := d.fetch(ctx, &wire.FileRequest{Run: order.GetId(), Index: uint32(i)}, name)
		if err != nil {
			return prompt, fmt.Errorf("nothing was run, because %s could not be fetched: %w", cmp.Or(name, "your file"), err)
		}
		prompt.Files, names = append(prompt.Files, engine.File{Path: upload.Path, MediaType: upload.MediaType}), append(names, upload.Name)
	}
	if len(names) > 0 {
		prompt.Text += "\n\nAttached, in the working directory: " + strings.Join(names, ", ")
	}
	return prompt, nil
}

// fetch stores one file. It starts again if the manager goes away meanwhile.
func (d *driver) fetch(ctx context.Context, request *wire.FileRequest, name string) (workspace.Upload, error) {
	retry := backoff.NewExponentialBackOff()
	retry.InitialInterval, retry.MaxInterval = 5*time.Millisecond, time.Second
	return backoff.Retry(ctx, func() (workspace.Upload, error) {
		upload, err := d.Volume.Store(name, func(file io.Writer) error { return d.download(ctx, request, file) })
		switch cause, fromManager := status.FromError(err); {
		case err == nil:
		case !fromManager:
			err = backoff.Permanent(err)
		case cause.Code() == codes.FailedPrecondition:
			err = backoff.Permanent(errors.New(cause.Message()))
		}
		return upload, err
	}, backoff.WithBackOff(retry), backoff.WithMaxElapsedTime(0))
}

func (d *driver) download(ctx context.Context, request *wire.FileRequest, into io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := d.gateway.Download(ctx, request)
	for err == nil {
		var chunk *wire.Chunk
		if chunk, err = stream.Recv(); err == nil {
			_, err = into.Write(chunk.GetData())
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
