#!/bin/sh
kubectl apply -f kettle.yaml
