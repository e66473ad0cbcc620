using System;
using System.Numerics;

namespace Rigtool
{
    /// <summary>One character's points in the world on one tick. Only its constructor allocates.</summary>
    public sealed class Pose
    {
        const int MostLayers = 16, MostBlendPoints = 64;

        /// <summary>World metres, in the order of the .bin.</summary>
        public readonly Vector3[] Points;
        readonly BakedCharacter character;
        readonly Matrix4x4[] joints;
        readonly Layer[] layers = new Layer[MostLayers];
        readonly float[] weights = new float[MostBlendPoints];
        int layerCount;

        struct Layer
        {
            public Track Track;
            public int Key;
            public float Weight;
        }

        public Pose(BakedCharacter character)
        {
            this.character = character;
            Points = new Vector3[character.Points.Length];
            joints = new Matrix4x4[character.Joints.Length];
        }

        /// <summary>Poses it as the playhead says, fades and blends included. Yaw is in radians.</summary>
        public void Set(Playhead playhead, Vector3 feet, float yaw)
        {
            float weight = playhead.Previous == null ? 1 : (float)((playhead.Tick + 1) / playhead.FadeTicks);
            AddState(playhead.State, playhead.Tick, playhead.Blend, weight);
            if (playhead.Previous != null)
                AddState(playhead.Previous, playhead.PreviousTick, playhead.PreviousBlend, 1 - weight);
            Place(feet, yaw);
        }

        /// <summary>For a mix of your own: add tracks whose weights sum to 1, then call Place.</summary>
        public void Add(Track track, int tick, float weight = 1) => Add(track, tick, track.Loop != "none", weight);

        public void Place(Vector3 feet, float yaw)
        {
            Matrix4x4 world = Matrix4x4.CreateScale(character.HurtboxBoneScale) * Matrix4x4.CreateRotationY(yaw);
            world.Translation = feet;
            Layer first = layers[0];
            if (layerCount == 1 && first.Key < first.Track.Frames)
                Array.Copy(first.Track.Points, first.Key * Points.Length, Points, 0, Points.Length);
            else
                Mix();
            for (int i = 0; i < Points.Length; i++)
                Points[i] = Vector3.Transform(Points[i], world);
            layerCount = 0;
        }

        /// <summary>One of the character's Hurtboxes, or of a state's Hits.</summary>
        public Capsule Capsule(Shape shape) =>
            new Capsule { A = Points[shape.A], B = Points[shape.B], Radius = shape.Radius };

        /// <summary>The index of the first hurtbox that a capsule touches, or -1.</summary>
        public int HurtboxTouching(Capsule capsule)
        {
            for (int i = 0; i < character.Hurtboxes.Length; i++)
                if (capsule.Touches(Capsule(character.Hurtboxes[i]))) return i;
            return -1;
        }

        void AddState(State state, int tick, Vector2 blend, float weight)
        {
            weights[0] = 1;
            state.Blend?.Weigh(blend, weights);
            for (int i = 0; i < state.Tracks.Length; i++)
                if (weights[i] > 0) Add(state.Tracks[i], tick, state.Loop != "none", weight * weights[i]);
        }

        void Add(Track track, int tick, bool loops, float weight)
        {
            int key = loops
                ? (tick % track.Frames + track.Frames) % track.Frames
                : Math.Min(Math.Max(tick, 0), track.Keys - 1);
            layers[layerCount++] = new Layer { Track = track, Key = key, Weight = weight };
        }

        // Blend each joint as Godot does, then follow the chain of joints.
        void Mix()
        {
            for (int j = 0; j < joints.Length; j++)
            {
                Joint joint = character.Joints[j];
                Vector3 translation = Vector(joint.Translation), scale = Vector(joint.Scale);
                var rotation = new Quaternion(Vector(joint.Rotation), joint.Rotation[3]);
                for (int i = 0; i < layerCount; i++)
                {
                    translation += Offset(layers[i], joint.Channels[0]);
                    Vector3 turn = Offset(layers[i], joint.Channels[1]);
                    float angle = turn.Length();
                    if (angle > 1e-9f) rotation *= Quaternion.CreateFromAxisAngle(turn / angle, angle);
                    scale += Offset(layers[i], joint.Channels[2]);
                }
                Matrix4x4 local = Matrix4x4.CreateScale(scale) * Matrix4x4.CreateFromQuaternion(rotation);
                local.Translation = translation;
                joints[j] = joint.Parent < 0 ? local : local * joints[joint.Parent];
            }
            for (int i = 0; i < Points.Length; i++)
                Points[i] = Vector3.Transform(Vector(character.Points[i].Offset), joints[character.Points[i].Joint]);
        }

        Vector3 Offset(Layer layer, int channel) =>
            channel < 0 ? Vector3.Zero : layer.Track.Channels[layer.Key * character.ChannelCount + channel] * layer.Weight;

        static Vector3 Vector(float[] values) => new Vector3(values[0], values[1], values[2]);
    }
}
